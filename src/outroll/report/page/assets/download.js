// CSV files that a spreadsheet opens safely: text stays text, and numbers stay numbers.

function csvField(value) {
  if (typeof value !== "string") return value === null || Number.isNaN(value) ? "" : String(value);
  const isFormula = /^\s*[=+@-]|^[\t\r]/.test(value) && !/^[+-]?\d+(\.\d+)?$/.test(value);
  return `"${isFormula ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

/** With several models each has its number, since their names may be alike once made safe. */
function fileName(what, model) {
  const number = payload.models.length > 1 ? payload.models.indexOf(model) + 1 : "";
  const words = model.name.match(/[\p{L}\p{N}]+/gu) ?? [];
  return `${[what, number, words.join("-").slice(0, 50)].filter(Boolean).join("-")}.csv`;
}

function downloadCsv(name, rows) {
  // The byte order mark tells Excel that the text is UTF-8.
  const text = `\ufeff${rows.map((row) => row.map(csvField).join(",")).join("\r\n")}\r\n`;
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
