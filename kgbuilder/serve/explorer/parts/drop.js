// Files and folders may be dropped anywhere on any page.

import { byId } from "../core/dom.js";
import { go, route } from "../core/route.js";
import { upload } from "./jobs.js";
import { reporting } from "./notices.js";

export function acceptDrops() {
  const cover = byId("drop");
  const onFiles = (target, kind, handle) =>
    target.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      handle(event.dataTransfer);
    });
  for (const kind of ["dragenter", "dragover"]) onFiles(window, kind, () => (cover.hidden = false));
  onFiles(cover, "dragleave", () => (cover.hidden = true));
  onFiles(window, "drop", ({ items }) => {
    cover.hidden = true;
    // The items can be read only while the event lasts.
    const dropped = [...items].filter((item) => item.kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : named(item.getAsFile());
    });
    if (route().view !== "documents") go("#/documents");
    reporting(async () => upload((await Promise.all(dropped)).flat()));
  });
}

export const named = (file, name = file.webkitRelativePath || file.name) => ({ file, name });

async function filesIn(entry) {
  if (entry.isFile) return [named(await new Promise(entry.file.bind(entry)), entry.fullPath.slice(1))];
  const reader = entry.createReader();
  const entries = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) entries.push(...batch);
  return (await Promise.all(entries.filter(({ name }) => !name.startsWith(".")).map(filesIn))).flat();
}
