// A model's exact counts at a threshold. Nothing is ever interpolated.
// Where lower means positive, scores and thresholds are negated until they are shown.

/** To the reader's units, or back. */
const asGiven = (model, value) => (model.isLower ? 0 - value : value);

function runningSums(amounts) {
  const sums = [0];
  for (const value of amounts) sums.push(sums.at(-1) + value);
  return sums;
}

for (const model of payload.models) {
  model.tp = runningSums(model.positives);
  model.fp = runningSums(model.negatives);
}

/** How many of the model's cells have a score at or above the threshold. */
function cutAt({ scores }, threshold) {
  let [low, high] = [0, scores.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (scores[middle] >= threshold) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** From running sums whose last entries are the classes' totals. */
function matrixAt({ tp, fp }, cut) {
  return { tp: tp[cut], fp: fp[cut], fn: tp.at(-1) - tp[cut], tn: fp.at(-1) - fp[cut] };
}

function nearestPlace(ascending, value) {
  const above = ascending.findIndex((each) => each >= value);
  if (above <= 0) return above === 0 ? 0 : ascending.length - 1;
  return value - ascending[above - 1] < ascending[above] - value ? above - 1 : above;
}

const isAmongStops = ({ stops }, threshold) => threshold >= stops[0] && threshold <= stops.at(-1);

/** The threshold itself if the page has its counts, else the nearest stop. */
function exactThreshold(model, threshold) {
  const isKnown = model.isWhole || model.scores[cutAt(model, threshold) - 1] === threshold;
  return isKnown ? threshold : model.stops[nearestPlace(model.stops, threshold)];
}

/** The shortest number over `above` and up to `upTo`, as `fewest_digits` in evaluation/figures/digits.py. */
function fewestDigits(above, upTo) {
  if (String(Math.abs(upTo)).length <= 6) return upTo;
  for (let digits = 1; digits < 16; digits += 1) {
    const rounded = roundedDown(upTo, digits);
    if (rounded > above) return rounded;
  }
  return upTo;
}

/** A threshold that flags so many of the model's cells: a stop, if there is one. */
function thresholdFor(model, cut) {
  const { stops, scores } = model;
  const known = [model.threshold, model.bestThreshold, ...stops];
  const stop = known.find((each) => stops.includes(each) && cutAt(model, each) === cut);
  return stop ?? (model.isWhole ? fewestDigits(scores[cut], scores[cut - 1]) : scores[cut - 1]);
}

/** Where the scores just below are unknown, no shorter number is sure to flag the same rows. */
function thresholdText(model, threshold) {
  if (threshold === model.threshold) return model.thresholdLabel;
  return (model.isWhole ? exactNumber : shortNumber)(asGiven(model, threshold));
}

function snappedText(model, threshold, wanted) {
  const reason = `the nearest stop to ${asGiven(model, wanted)}, whose exact counts are not in this page`;
  return threshold === wanted ? "" : `Snapped to ${thresholdText(model, threshold)}, ${reason}.`;
}

/** Where the rows of a stop are flagged the intervals are Python's, and elsewhere Wilson's alone. */
function pointAt(model, wanted) {
  const threshold = exactThreshold(model, wanted);
  const cut = cutAt(model, threshold);
  const matrix = matrixAt(model, cut);
  const ends = model.intervals[cut]?.map((pair, place) => [payload.intervalKeys[place], pair]);
  return {
    model,
    threshold,
    cut,
    matrix,
    population: restated(matrix, payload.prevalence),
    metrics: metricsOf(matrix, payload.prevalence, payload.beta),
    intervals: ends ? Object.fromEntries(ends) : wilsonIntervals(model, matrix),
    isAtStop: Boolean(ends),
    isOwn: threshold === model.threshold,
    remark: snappedText(model, threshold, wanted),
  };
}
