// After Run, put the new output into the table that the build made. Output
// that no longer fits the table, such as an error, is shown as it was printed.

function follow(box) {
  const output = box.previousElementSibling;
  const separator = new RegExp(box.dataset.separator);
  const [head, ...published] = box.querySelectorAll("tr");
  const columns = head.cells.length;
  const pattern = published.find((row) => row.cells.length > 1) ?? head;

  function draw(texts, like) {
    const row = like.cloneNode(texts.length > 1);
    if (texts.length === 1) row.insertCell().colSpan = columns;
    texts.forEach((text, at) => (row.cells[at].textContent = text.trim()));
    return row;
  }

  function update() {
    const lines = output.textContent.split("\n").filter((line) => line.trim());
    const [names, ...rows] = lines.map((line) => line.split(separator));
    box.hidden =
      names?.length !== columns ||
      rows.some((row) => row.length > 1 && row.length !== columns) ||
      output.querySelector(".readleft-error") !== null;
    if (box.hidden) return;
    const { tHead, tBodies } = box.firstChild;
    tHead.replaceChildren(draw(names, head));
    tBodies[0].replaceChildren(...rows.map((row) => draw(row, pattern)));
  }

  new MutationObserver(update).observe(output, { childList: true });
}

document.querySelectorAll(".readleft-table").forEach(follow);
