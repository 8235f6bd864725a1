// The playground: two classes whose scores have normal log-odds, so every figure has a formula.

const POPULATION = 10_000;
const BARS = 100;
const knobs = Object.fromEntries(findAll(".knobs input").map((input) => [input.id, input]));
const settings = () =>
  Object.fromEntries(Object.entries(knobs).map(([name, input]) => [name, input.valueAsNumber]));
const evenSteps = (count) => Array.from({ length: count + 1 }, (_, step) => step / count);
const logOdds = (score) => Math.log(score / (1 - score));

/** The standard normal distribution function, by Marsaglia's series. */
function normalBelow(z) {
  if (Math.abs(z) > 7) return z > 0 ? 1 : 0;
  let sum = 0;
  for (let term = z, odd = 3; sum + term !== sum; odd += 2) {
    sum += term;
    term *= (z * z) / odd;
  }
  return 0.5 + (sum * Math.exp((-z * z) / 2)) / Math.sqrt(2 * Math.PI);
}

function classSizes() {
  const positives = Math.round(POPULATION * settings().prevalence);
  return [positives, POPULATION - positives];
}

/** The shares of the positives and of the negatives whose log-odds reach `cut`. */
function sharesFrom(cut, { separation, spread }) {
  const above = (mean) => normalBelow((mean - cut) / spread);
  return [above(separation / 2), above(-separation / 2)];
}

function rocThrough(cuts, chosen) {
  const shares = cuts.map((cut) => sharesFrom(cut, chosen));
  return { x: shares.map(([, fallout]) => fallout), y: shares.map(([recall]) => recall) };
}

function showShapes() {
  const chosen = settings();
  const edges = evenSteps(BARS);
  const above = edges.map((edge) => sharesFrom(logOdds(edge), chosen));
  const heights = classSizes().map((size, side) =>
    edges.slice(1).map((_, bar) => (side ? -size : size) * (above[bar][side] - above[bar + 1][side])),
  );
  const reach = 1.3 * Math.max(...heights.flat().map(Math.abs));
  const bars = heights.map((y) => ({ x: edges.slice(0, -1), x2: edges.slice(1), y }));
  charts.overlap.show({ sets: { bars }, xSpan: [0, 1], ySpan: [-reach, reach] });

  const widest = Math.abs(chosen.separation) / 2 + 5 * chosen.spread;
  const cuts = evenSteps(200).map((step) => widest * (1 - 2 * step));
  const sets = {
    lines: [{ series: "0", line: 0, ...rocThrough(cuts, chosen) }],
    guides: [{ guide: "Dice", line: 0, x: [0, 1], y: [0, 1] }],
    crosses: [{ ...rocThrough(evenSteps(10).slice(1, -1).map(logOdds), chosen), text: "" }],
  };
  charts.roc.show({ sets, xSpan: [0, 1], ySpan: [0, 1] }, ["rolls"]);
  const auc = normalBelow(chosen.separation / (chosen.spread * Math.SQRT2));
  setText(find("#auc"), decimal(auc));
}

function showThreshold() {
  const chosen = settings();
  const [recall, fallout] = sharesFrom(logOdds(chosen.threshold), chosen);
  const [positives, negatives] = classSizes();
  const [tp, fp] = [positives * recall, negatives * fallout].map(Math.round);
  const matrix = { tp, fp, fn: positives - tp, tn: negatives - fp };
  showMatrix(find("#matrix"), matrix);
  showMetrics(findAll("[data-metric]"), metricsOf(matrix));
  const corners = [cornersOf(matrix)];
  charts.overlap.move({ cut: [{ x: chosen.threshold }], corners });
  charts.roc.move({ marker: [{ series: "0", x: fallout, y: recall }] });
  for (const [name, value] of Object.entries(chosen)) {
    const text = name === "prevalence" ? `${Math.round(value * 100)}%` : withMinus(String(value));
    setText(find(`output[for="${name}"]`), text);
  }
}

function showPlayground() {
  showShapes();
  showThreshold();
}

for (const [name, input] of Object.entries(knobs)) {
  input.addEventListener("input", name === "threshold" ? showThreshold : showPlayground);
}
// Dice that were rolled for other class sizes would mislead.
knobs.prevalence.addEventListener("input", clearRolls);
for (const button of findAll("[data-setting]")) {
  button.addEventListener("click", () => {
    // Only that one slider moves, or the lesson would show the effect of the others too.
    const input = knobs[button.dataset.knob];
    input.value = button.dataset.setting;
    input.dispatchEvent(new Event("input"));
    scrollTo({ top: 0 });
  });
}
find("#start-over").addEventListener("click", () => {
  for (const input of Object.values(knobs)) input.value = input.defaultValue;
  clearRolls();
  showPlayground();
  scrollTo({ top: 0 });
});

offerDice(classSizes);
showPlayground();
await Chart.drawn();
document.body.dataset.ready = "";
