// Adding documents, watching them being read, and removing them.

import { get, remove } from "../core/api.js";
import { announce, changes } from "../core/changes.js";
import { button, fill, h } from "../core/dom.js";
import { documentHref, remember } from "../core/route.js";
import { timeText } from "../core/time.js";
import { megabytes, number } from "../core/words.js";
import { ask } from "../parts/dialog.js";
import { named } from "../parts/drop.js";
import { failureList, jobList } from "../parts/job-list.js";
import { followJobs, upload } from "../parts/jobs.js";
import { notify, reporting } from "../parts/notices.js";
import { paged } from "../parts/paged.js";
import { hint, later } from "../parts/states.js";

export async function documentsView({ params }, signal) {
  const filter = h("input", { type: "search", value: params.get("q"), placeholder: "Part of a file name", "aria-label": "Filter documents" });
  const list = () =>
    paged({
      key: "from",
      size: 25,
      load: (page) => get("documents", { q: filter.value, ...page }, signal),
      render: (items) => h("ul.lines.documents", items.map(documentRow)),
      none: hint(filter.value ? "No document has that in its name." : "No documents yet."),
    });
  const [status, health, first] = await Promise.all([get("status", {}, signal), get("health", {}, signal), list(), followJobs()]);
  const place = h("div", first);
  const reload = () => fill(place, later(list, [...place.querySelectorAll(".paged")]));
  filter.addEventListener("input", () => {
    remember({ q: filter.value, from: null });
    reload();
  });
  changes.addEventListener("ingested", reload, { signal });
  return h(
    "div.page",
    h("h1", "Documents"),
    health.extractor_error && h("p.banner", `Texts cannot be read, because the extractor did not load: ${health.extractor_error}`),
    health.neo4j?.error && h("p.banner", `Neo4j is not in step: ${health.neo4j.error}`),
    h(
      "div.columns",
      h("section", h("h2", "Add"), dropZone(status), jobList(signal)),
      h(
        "section",
        h("h2", "In the graph"),
        filter,
        place,
        status.failure_count > 0 &&
          h("details", h("summary", `${number(status.failure_count)} could not be read`), failureList(status.failures, status.failure_count)),
      ),
    ),
  );
}

function dropZone({ limits, extensions }) {
  const input = h("input", { type: "file", multiple: true, hidden: true });
  input.addEventListener("change", () => {
    const files = [...input.files].map((file) => named(file));
    input.value = "";
    reporting(() => upload(files));
  });
  return h(
    "div.drop-zone",
    h("p.title", "Drop files or folders here"),
    button("Choose files", () => input.click(), "primary"),
    input,
    hint(`Up to ${megabytes(limits.upload_bytes)} at a time. A file replaces an earlier one of the same name.`),
    h("details", h("summary", "Which files?"), hint(extensions.join(" "))),
  );
}

function documentRow({ id, title, date }) {
  const removal = Object.assign(button("Remove…", () => confirmRemoval(id), "quiet"), { ariaLabel: `Remove ${id}` });
  const notes = [title && id, date && timeText(date)].filter(Boolean).join(" · ");
  return h("li", h("span", h("a", { href: documentHref(id) }, h("bdi", title ?? id)), " ", h("span.when", notes)), removal);
}

function confirmRemoval(id) {
  ask({
    title: `Remove ${id}`,
    confirm: "Remove",
    danger: true,
    body: hint("Its text goes, with every fact that only it states. To get them back you must add the file again."),
    async submit() {
      await remove("documents", { id });
      notify(`Removed ${id}.`);
      announce("corrected");
    },
  });
}
