// A confusion matrix, and the metrics that go with it.

function showMatrix(table, matrix, caption = "") {
  setText(table.caption, caption);
  table.classList.toggle("long", CELLS.some((cell) => matrix[cell] >= 1e5));
  for (const cell of CELLS) setText(find(`[data-cell="${cell}"]`, table), amount(matrix[cell]));
}

function showMetrics(elements, metrics, intervals = {}, ofDice = {}) {
  for (const element of elements) {
    const key = element.dataset.metric;
    const format = metricFormat(key);
    setPart(element, "value", format(metrics[key]));
    setPart(element, "interval", intervalText(intervals[key], format));
    setPart(element, "specificity", percent(metrics.specificity));
    setPart(element, "dice", format(ofDice[key]));
  }
}

/** The four counts, for the corners of a chart of scores. */
function cornersOf(m) {
  const texts = ["found", "false alarms", "missed", "left alone"];
  return {
    text: CELLS.map((cell, place) => `${amount(m[cell])} ${texts[place]}`),
    positive: [true, false, true, false],
    flagged: [true, true, false, false],
  };
}
