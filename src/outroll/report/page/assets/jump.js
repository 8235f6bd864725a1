// The jump to the most profitable threshold, and what a reader should know of it.

/** Of equally good cuts the first, as Python chooses. */
function bestCut(model, last) {
  const slack = 1e-12 * largestValue() * totalOf(matrixAt(model, 0));
  let best = { profit: -Infinity };
  for (let cut = 0; cut <= last; cut += 1) {
    const profit = profitAt(model, cut);
    if (profit > best.profit + slack) best = { cut, profit };
  }
  return best;
}

/** The most that a threshold inside a cell could earn: if it flagged just the cases that pay. */
function profitCeiling(model, last) {
  const { tp, fp, fn, tn } = state.values;
  let ceiling = -Infinity;
  for (let cut = 1; cut <= last; cut += 1) {
    const [before, after] = [populationAt(model, cut - 1), populationAt(model, cut)];
    const paying = Math.max(tp - fn, 0) * (after.tp - before.tp) + Math.max(fp - tn, 0) * (after.fp - before.fp);
    ceiling = Math.max(ceiling, profitOf(before) + payload.moneyScale * paying);
  }
  return ceiling;
}

function unsearchedText(model, best, last) {
  // For the report's own values, Python has searched every score and its best is among the stops.
  if (model.isWhole || (hasOwnCells() && cutAt(model, model.bestThreshold) <= last)) return "";
  const room = IS_BY_ROW ? Infinity : profitCeiling(model, last) - best.profit;
  if (room <= 0) return "";
  return (
    `This is the best of the ${amount(last + 1)} thresholds whose counts are in this page. ` +
    `One between them may earn ${IS_BY_ROW ? "" : `up to ${money(room)} `}more.` +
    (model.lastAllowedCut === null && !host ? ` ${payload.hints.search}` : "")
  );
}

function pastLimitText(model, best) {
  if (model.lastAllowedCut === null) return "";
  const { cut } = bestCut(model, model.scores.length);
  if (cut === best.cut) return "";
  const point = pointAt(model, thresholdFor(model, cut));
  const { gain, baseline } = sumsAt(point);
  const which = model.isWhole || hasOwnCells() ? "the best threshold" : "the best in this page";
  return (
    `The jump keeps to ${payload.rule}. Without that limit ${which} is ` +
    `${thresholdText(model, point.threshold)}: it flags ${amount(point.matrix.tp + point.matrix.fp)}, ` +
    `for a gain of ${money(gain, true)} over ${rivalText(baseline)}.`
  );
}

onPoint(() => setText(find("#jump-note"), ""));
find("#jump").addEventListener("click", () => {
  const { model } = state.point;
  const last = model.lastAllowedCut ?? model.scores.length;
  const best = bestCut(model, last);
  chooseThreshold(thresholdFor(model, best.cut));
  setText(find("#jump-note"), `${pastLimitText(model, best)} ${unsearchedText(model, best, last)}`.trim());
});
