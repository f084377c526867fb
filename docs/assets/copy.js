// The theme's copy button drops a block's final newline, so that two blocks
// pasted in turn would share a line. Give it the text to copy, just before it
// looks. A shell command is left alone, since a newline could run it.

function keepNewline({ target }) {
  const button = target.closest?.("[data-clipboard-target]");
  const block = button?.closest("[class*=language-py], .readleft-exercise");
  if (!block) return;
  const code = document.querySelector(button.dataset.clipboardTarget);
  const text = code.closest("[data-copy]")?.dataset.copy ?? code.textContent;
  button.dataset.clipboardText = `${text.trimEnd()}\n`;
}

addEventListener("click", keepNewline, { capture: true });
