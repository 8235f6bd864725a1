// The threshold table beside the dice's. The first row of each follows the slider.

const TABLE_RATES = ["recall", "fallout", "precision"];
const tableBody = (source) => find(`#${source}-thresholds tbody`);
const tableTexts = (row) => [
  shortNumber(row.threshold),
  ...CELLS.map((cell) => amount(row[cell])),
  ...TABLE_RATES.map((rate) => percent(row[rate])),
];

function tableRow([threshold, ...figures]) {
  const cells = figures.map((text) => make("td", {}, text));
  return make("tr", {}, make("th", { scope: "row" }, threshold), ...cells);
}

onModel((model) => {
  for (const [source, rows] of Object.entries(model.table)) {
    const [first, ...others] = [rows[0], ...rows].map((row) => tableRow(tableTexts(row)));
    first.className = "current";
    tableBody(source).replaceChildren(first, ...others);
  }
});

onPoint(({ model, threshold, matrix }) => {
  const share = model.isProbability ? Math.min(Math.max(1 - threshold, 0), 1) : flaggedShare(matrix);
  for (const [source, m] of Object.entries({ model: matrix, dice: byDice(matrix, share) })) {
    const [name, ...figures] = tableTexts({ threshold, ...m, ...metricsOf(m, payload.prevalence) });
    const { cells } = tableBody(source).rows[0];
    [`now ${name}`, ...figures].forEach((text, place) => setText(cells[place], text));
  }
}, "#thresholds");

find("#download-thresholds").addEventListener("click", () => {
  const { name, table } = state.point.model;
  const keys = ["threshold", ...CELLS, ...TABLE_RATES];
  const rows = table.model.map((own, place) => [
    name,
    ...keys.map((key) => own[key]),
    ...keys.slice(1).map((key) => table.dice[place][key]),
  ]);
  const header = ["model", ...keys, ...keys.slice(1).map((key) => `dice_${key}`)];
  downloadCsv("thresholds.csv", [header, ...rows]);
});
