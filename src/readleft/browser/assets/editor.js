// The code editor. This module is loaded only when a reader wants to edit.

import { element } from "./dom.js";
import { createEditor } from "../runtime/prism-code-editor/index.js";
import * as commands from "../runtime/prism-code-editor/extensions/commands/index.js";
import "../runtime/prism-code-editor/prism/languages/python.js";
import "../runtime/prism-code-editor/languages/python.js";

const href = new URL("../runtime/prism-code-editor/layout.css", import.meta.url);
await new Promise((onload, onerror) => {
  const link = element("link", { rel: "stylesheet", href, onload, onerror });
  document.head.prepend(link); // first, so that the site's styles win
});

// Tab keeps its usual job of moving on, so the editor is no trap.
commands.setIgnoreTab(true);
const KEYS = ["Enter", "8+Enter", "Mod+]", "Mod+[", "Mod+/"];

export function open(after, value, { label, onChange, onSubmit }) {
  const keymap = Object.fromEntries(
    KEYS.map((key) => [key, commands.defaultKeymap[key]]),
  );
  keymap["Mod+Enter"] = () => (onSubmit(), true);
  const editor = createEditor(
    null,
    // "python" would give it the class that marks the page's blocks.
    { language: "py", value, tabSize: 4 },
    commands.editorCommands(keymap, []),
    commands.editHistory(),
  );
  editor.textarea.setAttribute("aria-label", label);
  editor.textarea.setAttribute("autocorrect", "off");
  editor.on("update", onChange);
  after.after(editor.container);
  return {
    focus(position) {
      editor.textarea.focus({ preventScroll: true });
      editor.textarea.setSelectionRange(position, position);
    },
    remove: editor.remove,
  };
}
