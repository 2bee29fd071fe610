// Starts the explorer, and shows the view that the address names.

import { takeTokenFromAddress } from "./core/api.js";
import { changes } from "./core/changes.js";
import { byId } from "./core/dom.js";
import { entityHref, go, href, route } from "./core/route.js";
import { acceptDrops } from "./parts/drop.js";
import { closeEvidence } from "./parts/evidence.js";
import { searchBox } from "./parts/search-box.js";
import { failure } from "./parts/states.js";
import { documentView } from "./views/document.js";
import { documentsView } from "./views/documents.js";
import { entityView } from "./views/entity.js";
import { graphView } from "./views/graph.js";
import { homeView, unknownView } from "./views/home.js";
import { queryView } from "./views/query.js";
import { reviewView } from "./views/review.js";
import { searchView } from "./views/search.js";
import { tokenView } from "./views/token.js";

// A view takes the route and a signal that aborts when the user leaves it. It resolves to its element,
// which gets the event "shown" once it is on the page.
const VIEWS = new Map([
  ["", ["explore", homeView]],
  ["search", ["explore", searchView]],
  ["entity", ["explore", entityView]],
  ["graph", ["graph", graphView]],
  ["documents", ["documents", documentsView]],
  ["document", ["documents", documentView]],
  ["review", ["review", reviewView]],
  ["query", ["query", queryView]],
]);

const main = byId("view");
const controls = () => [...main.querySelectorAll("a, button")];
let visit = new AbortController();
// Which of the view's controls was used last, so that after a correction the keyboard goes on from there.
let place = -1;

async function show({ inPlace = false } = {}) {
  takeTokenFromAddress();
  visit.abort();
  const { signal } = (visit = new AbortController());
  const here = route();
  const [section, view] = VIEWS.get(here.view) ?? ["", unknownView];
  main.ariaBusy = "true";
  const page = await view(here, signal).catch((error) =>
    error.status === 401 ? tokenView(show) : failure(error, show, "h1"),
  );
  if (signal.aborted) return;

  const top = inPlace ? main.scrollTop : (history.state?.top ?? 0);
  const typing = byId("search").contains(document.activeElement);
  closeEvidence();
  main.replaceChildren(page);
  main.ariaBusy = "false";
  main.scrollTop = top;
  const heading = page.querySelector("h1");
  document.title = `${heading.textContent} · kgbuilder`;
  heading.tabIndex = -1;
  if (!typing) ((inPlace && controls()[place]) || page.querySelector("[data-focus]") || heading).focus({ preventScroll: true });
  for (const link of document.querySelectorAll("[data-section]")) {
    link.ariaCurrent = link.dataset.section === section ? "page" : null;
  }
  page.dispatchEvent(new Event("shown"));
}

function addSearch() {
  const { box, input } = searchBox({
    label: "Search",
    placeholder: "Search any name or alias",
    onPick: (entity) => leave(route().view === "graph" ? href("graph", entity.id) : entityHref(entity)),
    onEnter: (q) => leave(href("search", null, { q })),
  });
  function leave(address) {
    input.value = "";
    input.blur();
    go(address);
  }
  byId("search").append(box);
  addEventListener("keydown", (event) => {
    const typing = event.target.closest("textarea, select, dialog, input:not([type=range], [type=checkbox])");
    if (event.key !== "/" || typing || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    input.focus();
  });
}

addSearch();
acceptDrops();
byId("skip").addEventListener("click", () => main.focus());
// The view scrolls, not the window, so the browser would not bring Back to the same place.
main.addEventListener("scrollend", () => history.replaceState({ top: main.scrollTop }, ""));
main.addEventListener("focusin", ({ target }) => (place = controls().indexOf(target)));
addEventListener("hashchange", () => show());
changes.addEventListener("corrected", () => show({ inPlace: true }));
show();
