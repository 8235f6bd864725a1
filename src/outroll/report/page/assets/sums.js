// What a threshold earns, as in stats/money/money.py.

// Such values cannot be edited, and Python has summed them at every cut.
const IS_BY_ROW = payload.rowValueBound !== null;

const profitOf = (m) => payload.moneyScale * CELLS.reduce((sum, cell) => sum + state.values[cell] * m[cell], 0);
const populationAt = (model, cut) => restated(matrixAt(model, cut), payload.prevalence);
const profitAt = (model, cut) => (IS_BY_ROW ? model.profits[cut] : profitOf(populationAt(model, cut)));
const largestValue = () =>
  payload.rowValueBound ?? payload.moneyScale * Math.max(...CELLS.map((cell) => Math.abs(state.values[cell])));
const hasValues = () => state.values !== null && (IS_BY_ROW || largestValue() > 0);
const hasOwnCells = () => hasValues() && CELLS.every((cell) => state.values[cell] === payload.values?.[cell]);
const hasOwnValues = () => hasOwnCells() && state.fixedCost === payload.fixedCost;
const rivalText = (baseline) => (baseline === "dice" ? `picking as many ${payload.words.by_dice}` : `flagging ${baseline}`);

/** Dice are the baseline only while a `top` rule is kept to, as only then is everybody too many. */
function baselineAt({ model, cut }) {
  if (model.lastAllowedCut !== null && cut <= model.lastAllowedCut) return "dice";
  return profitAt(model, model.scores.length) > profitAt(model, 0) ? "everybody" : "nobody";
}

function sumsAt(point, baseline = baselineAt(point)) {
  const { model, cut, population: m } = point;
  const [nobody, profit, everybody] = [0, cut, model.scores.length].map((at) => profitAt(model, at));
  const sums = { profit, everybody, nobody, dice: nobody + flaggedShare(m) * (everybody - nobody) };
  const lead = sums.profit - sums[baseline];
  // Rounding error must not pass for a lead.
  const isNoise = Math.abs(lead) < 1e-13 * largestValue() * totalOf(m);
  return { ...sums, baseline, gain: (isNoise ? 0 : lead) - state.fixedCost };
}
