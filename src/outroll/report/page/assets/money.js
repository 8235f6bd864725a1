// Money, as in decisions/money.py. Python's verdict shows only for the threshold and the values
// that it was reached for, and Python's intervals only for those values.

const valueFields = Object.fromEntries(CELLS.map((cell) => [cell, find(`#value-${cell}`)]));
const costField = find("#fixed-cost");
const moneyFields = [...Object.values(valueFields), costField];

const profitOf = (m) => CELLS.reduce((sum, cell) => sum + state.values[cell] * m[cell], 0);
const largestValue = () => Math.max(...CELLS.map((cell) => Math.abs(state.values[cell])));
const fieldsAreValid = () => moneyFields.every((input) => input.validity.valid);
const hasValues = () => fieldsAreValid() && largestValue() > 0;
const hasOwnValues = () =>
  hasValues() &&
  state.fixedCost === payload.fixedCost &&
  CELLS.every((cell) => state.values[cell] === payload.values?.[cell]);

function sumsAt(m) {
  const [everybody, nobody, dice] = [1, 0, flaggedShare(m)].map((all) => profitOf(byDice(m, all)));
  const sums = { profit: profitOf(m), everybody, nobody, dice };
  const baseline = payload.limited ? "dice" : everybody > nobody ? "everybody" : "nobody";
  const lead = sums.profit - sums[baseline];
  // Rounding error must not pass for a lead.
  const isNoise = Math.abs(lead) < 1e-14 * largestValue() * totalOf(m);
  return { ...sums, baseline, gain: (isNoise ? 0 : lead) - state.fixedCost };
}

/** Of equally good thresholds the highest, as Python chooses. */
function bestThreshold(model) {
  const cuts = model.isWhole ? model.tp.keys() : model.stops.map((stop) => cutAt(model, stop)).reverse();
  const slack = 1e-12 * largestValue() * totalOf(matrixAt(model, 0));
  let best = { profit: -Infinity };
  for (const cut of cuts) {
    const profit = profitOf(restated(matrixAt(model, cut), payload.prevalence));
    if (profit > best.profit + slack) best = { cut, profit };
  }
  const candidates = [model.threshold, model.bestThreshold, ...model.stops];
  const known = candidates.find((each) => model.stops.includes(each) && cutAt(model, each) === best.cut);
  return known ?? model.scores[best.cut - 1];
}

function profitDrawing({ curve, whose }) {
  const matrices = rowsOf([curve]);
  const y = matrices.map(profitOf);
  const [nobody, everybody] = [y[0], y.at(-1)];
  const guide = (name, ends) => ({ guide: name, line: 0, x: [0, 1], y: ends });
  const [low, high] = [Math.min(...y), Math.max(...y)];
  const room = 0.06 * (high - low) || 1;
  return {
    sets: {
      lines: [{ ...whose, x: matrices.map(flaggedShare), y }],
      guides: [
        guide("Dice", [nobody, everybody]),
        guide("Flag everybody", everybody),
        guide("Flag nobody", nobody),
      ],
    },
    xSpan: [0, 1],
    ySpan: [low - room, high + room],
  };
}

function showProfitCurve(model) {
  setShown(find("#profit"), hasValues());
  setShown(find("#no-profit"), !hasValues());
  if (!hasValues()) return;
  const others = payload.models.filter((other) => other !== model).map(profitDrawing);
  charts.profit.show(withOthers(profitDrawing(model), others));
}

function moneyWords({ model, intervals }, sums) {
  if (!hasValues()) {
    return {
      headline: "That depends on what a find is worth.",
      detail: "Say what a find earns and a false alarm costs, and see if the model pays.",
      note: fieldsAreValid() ? "" : "Every field needs a number, and the model's cost cannot be negative.",
    };
  }
  const { gain, baseline } = sums;
  const rival = baseline === "dice" ? "picking as many by dice" : `flagging ${baseline}`;
  const lead = gain === 0 ? "the same as" : `${money(Math.abs(gain))} ${gain > 0 ? "more" : "less"} than`;
  const likely = hasOwnValues() ? intervalText(intervals.gain, (end) => money(end, true)) : "";
  const given = CELLS.filter((cell) => state.values[cell]).map((cell) => `${cell}=${state.values[cell]}`);
  const flags = `--value ${given.join(",")}${state.fixedCost ? ` --fixed-cost ${state.fixedCost}` : ""}`;
  const why = hasOwnValues()
    ? `No verdict: that was for threshold ${shortNumber(model.threshold)}, and one picked by eye flatters.`
    : "No verdict for values typed here: this could be luck.";
  return {
    headline: `Here it earns ${lead} ${rival}.`,
    detail: `${likely ? `Likely ${likely}. ` : ""}${why}`,
    note: `${why} For a fair one, run outroll again with ${flags} --threshold profit.`,
  };
}

const isAsJudged = (point) => hasOwnValues() && point.isOwn;
const sumsIfAny = (point) => (hasValues() ? sumsAt(point.population) : {});

function showVerdicts(point) {
  showAll("[data-as-judged]", isAsJudged(point));
  showAll("[data-restore]", payload.values !== null && !isAsJudged(point));
  setShown(find("#money-now"), !isAsJudged(point));
}

function showOutlook(point) {
  const card = find("#money-now");
  const words = moneyWords(point, sumsIfAny(point));
  setShown(find("a", card), payload.values === null && !hasValues());
  setPart(card, "headline", words.headline);
  setPart(card, "detail", words.detail);
}

function showSums(point) {
  const { model, metrics, intervals } = point;
  const sums = sumsIfAny(point);
  for (const row of findAll("[data-money]")) {
    const key = row.dataset.money;
    const format = (value) => money(value, key === "gain");
    setPart(row, "value", format(sums[key]));
    setPart(row, "interval", hasOwnValues() ? intervalText(intervals[key], format) : "");
  }
  setText(find("#money-note"), isAsJudged(point) ? "" : moneyWords(point, sums).note);
  find("#jump").disabled = !hasValues();
  if (hasValues()) {
    charts.profit.move({ marker: [{ ...model.whose, x: metrics.flagged, y: sums.profit }] });
  }
}

function takeValues() {
  const read = (input) => input.valueAsNumber || 0;
  state.values = Object.fromEntries(CELLS.map((cell) => [cell, read(valueFields[cell])]));
  state.fixedCost = read(costField);
  showAll("[data-own-values]", hasOwnValues());
  showAll("[data-other-values]", !hasOwnValues());
  showProfitCurve(state.point.model);
  chooseThreshold(state.point.threshold);
}

onModel(showProfitCurve);
onPoint(showVerdicts);
onPoint(showOutlook, "#money-verdict");
onPoint(showSums, "#money");
for (const input of moneyFields) input.addEventListener("input", takeValues);
find("#jump").addEventListener("click", () => chooseThreshold(bestThreshold(state.point.model)));
for (const button of findAll("[data-restore]")) {
  button.addEventListener("click", () => {
    for (const input of moneyFields) input.value = input.defaultValue;
    takeValues();
    chooseThreshold(state.point.model.threshold);
    slider.focus({ preventScroll: true });
  });
}
