// The charts of the model in view. Curves are drawn once for a model; the slider moves markers.

const MARKER_AXES = {
  roc: ["fallout", "recall"],
  "precision-recall": ["recall", "precision"],
  gains: ["flagged", "recall"],
  lift: ["flagged", "lift"],
};

/** One model's drawing, with the lines of the others behind it. */
function withOthers(drawing, others, areFaint = true) {
  const behind = others.flatMap(({ sets }) => sets.lines.map((line) => ({ ...line, faint: areFaint })));
  const ends = [drawing, ...others].flatMap(({ ySpan }) => ySpan);
  return {
    ...drawing,
    sets: { ...drawing.sets, lines: [...behind, ...drawing.sets.lines] },
    ySpan: [Math.min(...ends), Math.max(...ends)],
  };
}

onModel((model) => {
  for (const figure of findAll("[data-figure]")) {
    const isThere = figure.dataset.figure in model.charts;
    setShown(find(".absent", figure), !isThere);
    setShown(figure.lastElementChild, isThere);
  }
  showAll("[data-trimmed]", model.isTrimmed);
  for (const [kind, drawing] of Object.entries(model.charts)) {
    const others = payload.models.filter((other) => other !== model && kind in other.charts);
    const behind = others.map((other) => other.charts[kind]);
    const isOverlaid = payload.overlaid.includes(kind) && !(kind === "roc" && payload.isTrained);
    charts[kind].show(isOverlaid ? withOthers(drawing, behind) : drawing, ["rolls"]);
  }
});

onPoint(({ model, threshold, matrix, population, metrics }) => {
  for (const [kind, [x, y]] of Object.entries(MARKER_AXES)) {
    charts[kind].move({ marker: [{ ...model.whose, x: metrics[x], y: metrics[y] }] });
  }
  const [left, right] = model.charts.scores.xSpan.map((end) => asGiven(model, end));
  const x = asGiven(model, Math.min(Math.max(threshold, left), right));
  const cut = [{ x }];
  charts.scores.move({ cut, corners: [cornersOf(matrix)] });
  const lines = Object.entries(payload.metricLines);
  charts.metrics.move({ cut, marker: lines.map(([key, series]) => ({ series, x, y: metrics[key] })) });
  if (!model.isProbability) return;

  charts.calibration.move({ cut: [{ x: Math.min(Math.max(threshold, 0), 1) }] });
  const odds = threshold / (1 - threshold);
  const y = (population.tp - population.fp * odds) / totalOf(population);
  const isInside = threshold >= 0 && threshold < 1 && y >= model.charts["net-benefit"].ySpan[0];
  charts["net-benefit"].move({ marker: isInside ? [{ ...model.whose, x: threshold, y }] : [] });
});

if (payload.importance) charts.importance.show(payload.importance);
offerDice(() => payload.classSizes);
