// The threshold table beside that of random scores. The first row of each follows the slider.

const RATES = ["recall", "fallout", "specificity", "precision"];
const tableBody = (source) => find(`#${source}-thresholds tbody`);
const flaggedOf = (m) => m.tp + m.fp;
const foundByDice = (m) => byDice(m, flaggedShare(m)).tp;
const figureOf = (row, key) => (key === "specificity" ? ratio(row.tn, negativesOf(row)) : row[key]);

function tableTexts(model, source, row) {
  return [
    thresholdText(model, row.threshold),
    amount(flaggedOf(row)),
    ...CELLS.map((cell) => amount(row[cell])),
    ...RATES.map((rate) => percent(figureOf(row, rate))),
    ...(source === "model" ? [amount(foundByDice(row))] : []),
  ];
}

function tableRow([threshold, ...figures]) {
  const cells = figures.map((text) => make("td", {}, text));
  return make("tr", {}, make("th", { scope: "row" }, threshold), ...cells);
}

/** The row that each table has for the slider. */
function currentRows({ model, threshold, matrix }) {
  const share = model.isProbability ? Math.min(Math.max(1 - threshold, 0), 1) : flaggedShare(matrix);
  const rowOf = (m) => ({ threshold, ...m, ...metricsOf(m, payload.prevalence) });
  return { model: rowOf(matrix), dice: rowOf(byDice(matrix, share)) };
}

function downloadThresholds() {
  const { model } = state.point;
  const now = currentRows(state.point);
  const keys = [...CELLS, ...RATES];
  const figures = (row) => [flaggedOf(row), ...keys.map((key) => figureOf(row, key))];
  const line = (own, dice, isCurrent) => [
    ...[model.name, asGiven(model, own.threshold), isCurrent ? "yes" : "no"],
    ...[...figures(own), foundByDice(own), ...figures(dice)],
  ];
  const titles = ["flagged", ...keys];
  downloadCsv(fileName("thresholds", model), [
    ["model", "threshold", "current", ...titles, "tp_of_dice_flagging_as_many", ...titles.map((key) => `dice_${key}`)],
    line(now.model, now.dice, true),
    ...model.table.model.map((own, place) => line(own, model.table.dice[place], false)),
  ]);
}

onModel((model) => {
  for (const [source, rows] of Object.entries(model.table)) {
    const [first, ...others] = [rows[0], ...rows].map((row) => tableRow(tableTexts(model, source, row)));
    first.className = "current";
    tableBody(source).replaceChildren(first, ...others);
  }
});

onPoint((point) => {
  for (const [source, row] of Object.entries(currentRows(point))) {
    const [name, ...figures] = tableTexts(point.model, source, row);
    const { cells } = tableBody(source).rows[0];
    [`now ${name}`, ...figures].forEach((text, place) => setText(cells[place], text));
  }
}, "#thresholds");

find("#download-thresholds").addEventListener("click", downloadThresholds);
