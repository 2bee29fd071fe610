// The latest uploads, each with its progress or its outcome.

import { changes } from "../core/changes.js";
import { button, fill, h } from "../core/dom.js";
import { count, number } from "../core/words.js";
import { discard, isActive, jobs, outcome, retry } from "./jobs.js";
import { reporting } from "./notices.js";

const STAGES = {
  waiting: "Waiting for its turn",
  loading: "Loading the extractor",
  reading: "Reading",
  fusing: "Joining it to the graph",
};
const FAILURES_SHOWN = 5;

export function jobList(signal) {
  const list = h("ul.jobs", { "aria-label": "Uploads" });
  let drawn;
  function draw() {
    // Drawing what has not changed would restart the bars and close the lists of failures.
    if (drawn === (drawn = JSON.stringify(jobs))) return;
    fill(
      list,
      jobs.problem && h("li.problem", { role: "alert" }, jobs.problem),
      jobs.sending > 0 && h("li.job", h("strong", `Sending ${count(jobs.sending, "file")}`), progressBar(null)),
      jobs.recent.map(jobRow),
    );
  }
  changes.addEventListener("jobs", draw, { signal });
  draw();
  return list;
}

const progressBar = (value) => h("progress", { value, "aria-label": "Progress" });

function jobRow(job) {
  const names = job.files.slice(0, 3).join(", ") + (job.files.length > 3 ? " and others" : "");
  const stage = `${STAGES[job.stage] ?? STAGES.waiting}…${job.documents ? ` ${count(job.documents, "document")} so far` : ""}`;
  const when = new Date(job.created).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return h(
    `li.job.${job.failure_count && !isActive(job) ? "failed" : job.state}`,
    h("strong", names || count(job.records ?? 0, "record")),
    h("span.when", when),
    h("p", isActive(job) ? stage : outcome(job)),
    isActive(job) ? progressBar(job.share_done) : job.failure_count > 0 && failureList(job.failures, job.failure_count),
    job.state === "failed" &&
      h("div.actions", button("Try again", () => reporting(() => retry(job))), button("Discard", () => reporting(() => discard(job)), "quiet")),
  );
}

export function failureList(failures, total) {
  const rows = failures.map(({ id, reason }) => h("li", h("bdi", id), ": ", reason));
  const rest = rows.splice(FAILURES_SHOWN);
  if (total > failures.length) rest.push(h("li", `and ${number(total - failures.length)} more, which kgbuilder status lists`));
  return h("div.failures", h("ul", rows), rest.length > 0 && h("details", h("summary", "More"), h("ul", rest)));
}
