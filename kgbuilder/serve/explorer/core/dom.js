// Builds elements. Strings only ever become text nodes, so no document can put markup on a page.

export const byId = (id) => document.getElementById(id);

/** h("a.big", {href, onclick, "aria-label"}, ...children). Null, undefined and false are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (isSet(value)) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(isSet));
  return element;
}

const isSet = (value) => value != null && value !== false;

/** While `action` runs the button shows that, and takes no second click. */
export function button(label, action, style = "") {
  const element = h(`button.button${style && "."}${style}`, { type: "button" }, label);
  element.addEventListener("click", () => busy(element, action));
  return element;
}

export async function busy(element, action) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await action();
  } finally {
    element.ariaBusy = "false";
  }
}

export const field = (label, control, help) =>
  h("label.field", h("span", label), control, help && h("small", help));

export const joined = (items, separator = " · ") =>
  items.filter(Boolean).flatMap((item, index) => (index ? [separator, item] : [item]));

/** Only a web address becomes a link: a document may claim any scheme. */
export const outsideLink = (address) =>
  /^https?:\/\//i.test(address) ? h("a", { href: address, target: "_blank", rel: "noreferrer" }, address) : address;

export function save(blob, name) {
  const address = URL.createObjectURL(blob);
  h("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}
