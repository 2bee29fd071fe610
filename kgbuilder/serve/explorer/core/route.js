// The address holds all that is needed to show a view again: #/view/id?name=value

export function route() {
  const { pathname, searchParams } = new URL(`${location.origin}/${location.hash.replace(/^#\/?/, "")}`);
  const [, view, id = ""] = pathname.split("/");
  return { view, id: decoded(id), params: searchParams };
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** A list repeats its name, and what is null or empty is left out. */
export function queryString(params) {
  const pairs = Object.entries(params).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const text = new URLSearchParams(pairs.filter(([, value]) => value != null && value !== "")).toString();
  return text && `?${text}`;
}

export const href = (view, id, params = {}) => `#/${view}${id ? `/${encodeURIComponent(id)}` : ""}${queryString(params)}`;
export const entityHref = (entity) => href("entity", entity.id);
export const documentHref = (id, span = {}) => href("document", null, { id, ...span });

/** Shows that address, anew if it is the present one. */
export function go(address) {
  if (location.hash === address) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}

export const replaceAddress = (address) => history.replaceState(history.state, "", address);

/** Notes a view's state in the address, without a step in the history. */
export function remember(state) {
  const { view, id, params } = route();
  const kept = Object.fromEntries([...params.keys()].map((name) => [name, params.getAll(name)]));
  replaceAddress(href(view, id, { ...kept, ...state }));
}
