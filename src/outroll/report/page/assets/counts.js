// A model's exact counts at a threshold. Nothing is ever interpolated.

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

/** The threshold itself if the page has its counts, else the nearest stop. */
function exactThreshold(model, threshold) {
  return model.isWhole ? threshold : model.stops[nearestPlace(model.stops, threshold)];
}

/** `intervals` is empty unless the threshold flags the same rows as one of the stops. */
function pointAt(model, threshold) {
  const cut = cutAt(model, threshold);
  const matrix = matrixAt(model, cut);
  const ends = model.intervals[cut] ?? [];
  return {
    model,
    threshold,
    cut,
    matrix,
    population: restated(matrix, payload.prevalence),
    metrics: metricsOf(matrix, payload.prevalence, payload.beta),
    intervals: Object.fromEntries(ends.map((pair, i) => [payload.intervalKeys[i], pair])),
    isOwn: threshold === model.threshold,
  };
}
