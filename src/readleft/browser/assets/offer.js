// An edit that is not the one in a cell's editor, shown whole under the cell.

import { element } from "./dom.js";
import * as drafts from "./drafts.js";

/** A box for the draft. `use` takes it up, and is absent if nothing can. */
export function offerBox(draft, title, use) {
  const box = element("div", { class: "readleft-offer" });
  const button = (name, onclick) =>
    element("button", { type: "button", onclick }, name);
  const show = () =>
    box.replaceChildren(
      title,
      element("pre", { tabindex: 0 }, draft.edited),
      use ? button("Use my edit", () => (box.remove(), use())) : "",
      button("Discard it", discard),
    );
  const focus = () => box.querySelector("button").focus();
  function discard() {
    drafts.discard(draft);
    const restore = () => (drafts.save(draft), show(), focus());
    box.replaceChildren("Discarded. ", button("Bring it back", restore));
    focus();
  }
  show();
  return box;
}
