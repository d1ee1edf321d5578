/**
 * Filters a long table and shows it a page at a time. Its first page is in the document, and the
 * other rows are tab-separated text.
 * @param {Element} section
 */
function paginate(section) {
  const body = section.querySelector("tbody");
  const filter = section.querySelector("input");
  const status = section.querySelector("output");
  const later = section.querySelector("template")?.content.textContent;
  if (!body || !filter || !status || !later) return;
  const buttons = [...section.querySelectorAll("button")];
  const model = body.rows[0];
  const size = body.rows.length;
  const first = [...body.rows].map((row) =>
    [...row.cells].map((cell) => cell.textContent).join("\t"),
  );
  const rows = first.concat(later.split("\n"));
  let matches = rows;
  let start = 0;

  /** @param {string} line */
  const toRow = (line) => {
    const row = /** @type {HTMLTableRowElement} */ (model.cloneNode(true));
    line.split("\t").forEach((text, column) => (row.cells[column].textContent = text));
    return row;
  };
  const show = () => {
    const end = Math.min(start + size, matches.length);
    body.replaceChildren(...matches.slice(start, end).map(toRow));
    status.value = end ? `${start + 1} to ${end} of ${matches.length}` : "No row matches";
    buttons[0].disabled = start === 0;
    buttons[1].disabled = end === matches.length;
  };
  filter.addEventListener("input", () => {
    const wanted = filter.value.toLowerCase();
    matches = rows.filter((line) => line.toLowerCase().includes(wanted));
    start = 0;
    show();
  });
  for (const button of buttons) {
    button.addEventListener("click", () => {
      start += size * Number(button.dataset.step);
      show();
    });
  }
  filter.disabled = false;
  show();
}

document.querySelectorAll(".table").forEach(paginate);

for (const figure of document.querySelectorAll("figure")) {
  const plot = figure.querySelector("svg");
  const link = figure.querySelector("a");
  if (!plot || !link) continue;
  const text = new XMLSerializer().serializeToString(plot);
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.hidden = false;
}
