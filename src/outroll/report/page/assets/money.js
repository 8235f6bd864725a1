// The money in words, figures and a curve. Python's verdict and intervals show only for the values
// that they were reached for. At another threshold, the verdict says which one it is for.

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
  const others = payload.isTrained ? [payload.ruleOfThumb].filter(Boolean) : payload.models.filter((other) => other !== model);
  charts.profit.show(withOthers(profitDrawing(model), others.map(profitDrawing), !payload.isTrained));
}

function ruleMarkers() {
  if (!payload.ruleOfThumb) return [];
  const { curve, curveProfits, whose, place } = payload.ruleOfThumb;
  const matrix = Object.fromEntries(CELLS.map((cell) => [cell, curve[cell][place]]));
  return [{ ...whose, x: flaggedShare(matrix), y: curveProfits?.[place] ?? profitOf(matrix) }];
}

/** How to have the money judged, unless it just was, or a run would refuse the values. */
function fairRun() {
  const { tp, fp, fn, tn } = state.values;
  if (hasOwnValues() && payload.rule === "profit") return "";
  if (!IS_BY_ROW && (fp > tn || fn > tp)) return "";
  if (host) return payload.hints.inApp;
  const amounts = IS_BY_ROW ? {} : amountsOf(state.values);
  const cells = CELLS.filter((cell) => state.values[cell]).map((cell) => `${cell}=${state.values[cell]}`);
  const fields = { ...amounts, values: cells.join(","), fixed: state.fixedCost };
  const canPay = IS_BY_ROW || (amounts && tp > 0);
  const hint = payload.hints[`${canPay ? "amounts" : "cells"}${state.fixedCost ? "AndFixed" : ""}`];
  return hint.replace(/@(earns|costs|values|fixed)/g, (blank, name) => fields[name] ?? blank);
}

function moneyWords({ model, threshold }, sums) {
  if (!hasValues()) {
    return {
      headline: "That depends on what a hit earns.",
      detail: state.values
        ? "Say what a hit earns and acting costs, and see if the model pays."
        : "One of the values typed below cannot be read.",
      note: "",
      remedy: "",
    };
  }
  const { gain, baseline } = sums;
  const isPastLimit = model.lastAllowedCut !== null && baseline !== "dice";
  const limit = isPastLimit ? `This flags more than ${payload.rule} allows. ` : "";
  const lead = gain === 0 ? "the same as" : `${money(Math.abs(gain))} ${gain > 0 ? "more" : "less"} than`;
  const why = hasOwnValues()
    ? `The verdict is for threshold ${thresholdText(model, model.threshold)}. This one has none, since one picked by eye flatters.`
    : "No verdict for values typed here: this could be luck.";
  return {
    headline: `Here it earns ${lead} ${rivalText(baseline)}.`,
    detail: `${limit}${why}`,
    moved: `Not judged: at ${thresholdText(model, threshold)} it earns ${lead} ${rivalText(baseline)}.`,
    note: `${limit}${why}`,
    remedy: fairRun(),
  };
}

const isAsJudged = (point) => hasOwnValues() && point.isOwn;
const sumsIfAny = (point, baseline) => (hasValues() ? sumsAt(point, baseline) : {});

function thresholdScope({ model, threshold }) {
  return `Judged at threshold ${thresholdText(model, model.threshold)}, not at ${thresholdText(model, threshold)}`;
}

function ruleScope(point, amounts) {
  const { model } = point;
  if (model !== payload.models[0]) return "Judged for the chosen model, not the one in view";
  if (payload.values === null || hasOwnValues()) return thresholdScope(point);
  return `Judged at threshold ${thresholdText(model, model.threshold)}, not with the amounts typed here. ${amounts}.`;
}

function showVerdicts(point) {
  showAll("[data-as-judged]", isAsJudged(point));
  showAll("[data-restore]", payload.values !== null && !isAsJudged(point));
  showAll("#money-as-judged", hasOwnValues());
  showAll("#money-as-judged :is(.scope, .moved)", !point.isOwn);
  setPart(find("#money-verdict"), "scope", thresholdScope(point));
  setShown(find("#money-now"), !hasOwnValues());
  const scope = find("#rule-verdict .scope");
  if (!scope) return;
  // Without money the rule is judged by the AUC, which no threshold changes.
  setShown(scope, point.model !== payload.models[0] || (payload.values !== null && !isAsJudged(point)));
  setText(scope, ruleScope(point, scope.dataset.amounts));
}

function showOutlook(point) {
  const card = find("#money-now");
  const words = moneyWords(point, sumsIfAny(point));
  setShown(find("a", card), payload.values === null && !hasValues());
  setPart(card, "headline", words.headline);
  setPart(card, "detail", words.detail);
  setPart(find("#money-verdict"), "moved", words.moved ?? "");
}

function showSums(point) {
  const { model, metrics, intervals } = point;
  const sums = sumsIfAny(point);
  // The row of the gain names one baseline, which must hold for both of its columns.
  const pinned = state.pinned ? sumsIfAny(state.pinned, sums.baseline) : {};
  for (const row of findAll("[data-money]")) {
    const key = row.dataset.money;
    const format = (value) => money(value, key === "gain");
    setPart(row, "value", format(sums[key]));
    setPart(row, "pinned", format(pinned[key]));
    setPart(row, "interval", hasOwnValues() ? intervalText(intervals[key], format) : "");
  }
  setText(find("#rival"), sums.baseline ? rivalText(sums.baseline) : "no model");
  setShown(find("#less-cost"), hasValues() && state.fixedCost > 0);
  const words = moneyWords(point, sums);
  for (const part of ["note", "remedy"]) setPart(find("#money-note"), part, isAsJudged(point) ? "" : words[part]);
  find("#jump").disabled = !hasValues();
  if (hasValues()) {
    charts.profit.move({ marker: [...ruleMarkers(), { ...model.whose, x: metrics.flagged, y: sums.profit }] });
  }
}

onModel(showProfitCurve);
onPoint(showVerdicts);
onPoint(showOutlook, "#money-verdict");
onPoint(showSums, "#money");
