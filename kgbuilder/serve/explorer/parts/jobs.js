// Sends files, and follows the jobs that read them, whichever view is shown.

import { get, post, remove } from "../core/api.js";
import { announce } from "../core/changes.js";
import { byId } from "../core/dom.js";
import { route } from "../core/route.js";
import { count, megabytes } from "../core/words.js";
import { notify } from "./notices.js";

const POLL_MS = 500;
const RETRY_MS = 3000;
const SHOWN = 5;

export const jobs = { recent: [], sending: 0, problem: null };
const unfinished = new Set();
let timer;

export const isActive = (job) => job.state === "queued" || job.state === "running";

/** `files` are {file, name}. */
export async function upload(files) {
  if (!files.length) throw new Error("There are no files in that.");
  const { limits } = await get("status");
  const bytes = files.reduce((sum, { file }) => sum + file.size, 0);
  if (bytes > limits.upload_bytes) {
    throw new Error(
      `That is ${megabytes(bytes)}, and one upload may be ${megabytes(limits.upload_bytes)}. Send fewer files at a time, or use kgbuilder build.`,
    );
  }
  const form = new FormData();
  for (const { file, name } of files) form.append("files", file, name);
  jobs.sending += files.length;
  announce("jobs");
  try {
    unfinished.add((await post("documents", form)).id);
  } finally {
    jobs.sending -= files.length;
    await followJobs();
  }
}

export async function retry(job) {
  unfinished.add((await post(`jobs/${job.id}/retry`)).id);
  await followJobs();
}

export async function discard(job) {
  await remove(`jobs/${job.id}`);
  await followJobs();
}

export async function followJobs() {
  try {
    jobs.recent = (await get("jobs", { limit: SHOWN + unfinished.size })).items;
    jobs.problem = null;
  } catch (error) {
    jobs.problem = error.message;
  }
  for (const job of jobs.recent) {
    if (isActive(job)) unfinished.add(job.id);
    else if (unfinished.delete(job.id)) finished(job);
  }
  byId("working").hidden = !unfinished.size;
  announce("jobs");
  clearTimeout(timer);
  if (unfinished.size) timer = setTimeout(followJobs, jobs.problem ? RETRY_MS : POLL_MS);
}

function finished(job) {
  announce("ingested");
  if (route().view !== "documents") notify(outcome(job));
}

export function outcome(job) {
  if (job.state === "failed") return `Stopped: ${job.error}`;
  const added = job.documents - job.unchanged - job.replaced;
  const parts = [
    added && `${count(added, "document")} added`,
    job.replaced && `${count(job.replaced, "document")} of the same name replaced`,
    job.removed && `${count(job.removed, "document")} removed, being no longer in the file`,
    job.statements && `${count(job.statements, "statement")} found`,
    job.unchanged && `${count(job.unchanged, "document")} already there`,
    job.failure_count && `${job.failure_count} failed`,
    ...Object.entries(job.skipped).map(([reason, number]) => `${number} skipped (${reason})`),
    ...Object.entries(job.dropped).map(([reason, number]) => `${number} dropped (${reason})`),
  ];
  return `${parts.filter(Boolean).join(", ") || "Nothing to read was found"}.`;
}
