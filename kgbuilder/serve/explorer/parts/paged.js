// A long list, a page at a time, so that a hub costs no more than a leaf.

import { button, fill, h } from "../core/dom.js";
import { remember, route } from "../core/route.js";
import { number } from "../core/words.js";
import { failure } from "./states.js";

/**
 * `load({limit, offset})` gives {total, items}, `render(items)` their elements, and `none` stands for no items.
 * With a `key`, the address remembers the page. Resolves once the first page is there.
 */
export async function paged({ key, size, load, render, none }) {
  const list = h("div.paged", { tabindex: -1 });

  async function show(offset) {
    const { total, items } = await load({ limit: size, offset });
    if (offset && !items.length) return show(Math.max(0, Math.min(offset - size, Math.ceil(total / size - 1) * size)));
    const last = offset + items.length;
    const step = (label, to, possible) => Object.assign(button(label, () => turn(to), "quiet"), { disabled: !possible });
    const pager = h(
      "div.pager",
      h("span", `${number(offset + 1)}–${number(last)} of ${number(total)}`),
      step("Previous", Math.max(0, offset - size), offset > 0),
      step("Next", last, last < total),
    );
    fill(list, items.length ? render(items) : none, total > items.length && pager);
  }

  async function turn(offset) {
    if (key) remember({ [key]: offset || null });
    await show(offset).catch((error) => fill(list, failure(error, () => turn(offset))));
    list.focus({ preventScroll: true });
    if (list.getBoundingClientRect().top < 100) list.scrollIntoView();
  }

  await show(Math.max(0, (key && Number.parseInt(route().params.get(key))) || 0));
  return list;
}

/** A `load` for items that are all at hand. */
export const slices = (items) => ({ limit, offset }) => ({ total: items.length, items: items.slice(offset, offset + limit) });
