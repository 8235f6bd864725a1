// The money in words, figures and a curve. Python's verdict shows only for the threshold and the
// values that it was reached for, and Python's intervals only for those values.

function profitDrawing({ curve, curveProfits, whose }) {
  const matrices = rowsOf([curve]);
  const y = curveProfits ?? matrices.map(profitOf);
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
  find("#money").classList.toggle("unvalued", !hasValues());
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
      detail: state.values
        ? "Say what a find earns and a false alarm costs, and see if the model pays."
        : "One of the values typed below cannot be read.",
      note: "",
    };
  }
  const { gain, baseline } = sums;
  const isPastLimit = model.lastAllowedCut !== null && baseline !== "dice";
  const limit = isPastLimit ? `This flags more than ${payload.rule} allows. ` : "";
  const lead = gain === 0 ? "the same as" : `${money(Math.abs(gain))} ${gain > 0 ? "more" : "less"} than`;
  const likely = hasOwnValues() ? intervalText(intervals.gain, (end) => money(end, true)) : "";
  const given = CELLS.filter((cell) => state.values[cell]).map((cell) => `${cell}=${state.values[cell]}`);
  const hint = payload.hints[host ? "fairInApp" : state.fixedCost ? "fairWithCost" : "fair"];
  const remedy = hint.replace("@values", given.join(",")).replace("@cost", state.fixedCost);
  const why = hasOwnValues()
    ? `No verdict: that was for threshold ${thresholdText(model, model.threshold)}, and one picked by eye flatters.`
    : "No verdict for values typed here: this could be luck.";
  return {
    headline: `Here it earns ${lead} ${rivalText(baseline)}.`,
    detail: `${likely ? `Likely ${likely}. ` : ""}${limit}${why}`,
    note: `${limit}${why} ${remedy}`,
  };
}

const isAsJudged = (point) => hasOwnValues() && point.isOwn;
const sumsIfAny = (point) => (hasValues() ? sumsAt(point) : {});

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
  const pinned = state.pinned ? sumsIfAny(state.pinned) : {};
  for (const row of findAll("[data-money]")) {
    const key = row.dataset.money;
    const format = (value) => money(value, key === "gain");
    setPart(row, "value", format(sums[key]));
    setPart(row, "pinned", format(pinned[key]));
    setPart(row, "interval", hasOwnValues() ? intervalText(intervals[key], format) : "");
  }
  setText(find("#rival"), sums.baseline ? rivalText(sums.baseline) : "no model");
  setShown(find("#less-cost"), hasValues() && state.fixedCost > 0);
  setText(find("#money-note"), isAsJudged(point) ? "" : moneyWords(point, sums).note);
  find("#jump").disabled = !hasValues();
  if (hasValues()) {
    charts.profit.move({ marker: [{ ...model.whose, x: metrics.flagged, y: sums.profit }] });
  }
}

onModel(showProfitCurve);
onPoint(showVerdicts);
onPoint(showOutlook, "#money-verdict");
onPoint(showSums, "#money");
