// The threshold's outcome in words, and every metric.

function story({ matrix, threshold }) {
  const yes = payload.quotedPositive;
  const { tp, fp } = matrix;
  const [all, real] = [totalOf(matrix), positivesOf(matrix)].map(amount);
  if (tp + fp === 0) {
    return `No score reaches ${shortNumber(threshold)}, so nobody is flagged, and all ${real} ${yes} are missed.`;
  }
  const ofDice = byDice(matrix, flaggedShare(matrix)).tp;
  return (
    `The model flags ${amount(tp + fp)} of ${all} cases as ${yes}, and so finds ${amount(tp)} of ` +
    `the ${real} real ones. Dice flagging as many would find about ` +
    `${ofDice >= 10 ? noDecimals(ofDice) : twoDigits(ofDice)}.`
  );
}

let metricElements = [];

onModel((model) => {
  const places = [find(".tiles"), ofModel("#figures", model)];
  metricElements = places.flatMap((within) => findAll("[data-metric]", within));
});

onPoint((point) => {
  const { metrics, intervals, population, threshold, isOwn } = point;
  setText(find("#story"), story(point));
  const ofDice = metricsOf(byDice(population, metrics.flagged), null, payload.beta);
  showMetrics(metricElements, metrics, intervals, ofDice);
  setText(find("[data-threshold]"), shortNumber(threshold));
  showAll("[data-own-threshold]", isOwn);
});
