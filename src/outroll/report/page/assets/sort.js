// A table that sorts by the column whose heading is pressed. Cells hold their key as `data-value`.

const collator = new Intl.Collator("en", { numeric: true });

/** In the order that the headings show. Undefined figures come last either way. */
function sortRows(table) {
  const heading = find("th[aria-sort]", table);
  if (!heading) return;
  const direction = heading.ariaSort === "ascending" ? 1 : -1;
  const keyOf = (row) => {
    const { dataset, textContent } = row.cells[heading.cellIndex];
    return "value" in dataset ? parseFloat(dataset.value) : textContent.trim();
  };
  const order = (a, b) =>
    typeof a === "string"
      ? direction * collator.compare(a, b)
      : Number.isNaN(a) - Number.isNaN(b) || direction * (a - b) || 0;
  const [body] = table.tBodies;
  body.append(...[...body.rows].sort((a, b) => order(keyOf(a), keyOf(b))));
}

function offerSorting(table) {
  const headings = findAll("thead th", table);
  for (const heading of headings) {
    const button = make("button", { type: "button", className: "link sorter" }, heading.textContent);
    heading.replaceChildren(button);
    button.addEventListener("click", () => {
      const order = heading.ariaSort === "ascending" ? "descending" : "ascending";
      for (const other of headings) other.ariaSort = other === heading ? order : null;
      sortRows(table);
    });
  }
}
