// The threshold's outcome in words, and every metric.

/** As `story` in opening.py. */
function story({ model, matrix, threshold }) {
  const yes = payload.quotedPositive;
  const { tp, fp } = matrix;
  const [all, real] = [totalOf(matrix), positivesOf(matrix)].map(amount);
  if (tp + fp === 0) {
    const reaches = model.isLower ? "is as low as" : "reaches";
    return `No score ${reaches} ${thresholdText(model, threshold)}, so nobody is flagged, and all ${real} ${yes} are missed.`;
  }
  const ofDice = byDice(matrix, flaggedShare(matrix)).tp;
  return (
    `The model flags ${amount(tp + fp)} of ${all} cases as ${yes}, and so finds ${amount(tp)} of ` +
    `the ${real} real ones. ${payload.words.Dice_flagging} as many would find about ` +
    `${ofDice >= 10 ? noDecimals(ofDice) : twoDigits(ofDice)}.`
  );
}

onPoint((point) => {
  setText(find("#story"), story(point));
  showMetrics(findAll(".tiles [data-metric]"), point.metrics, point.intervals);
}, ".first");

onPoint(({ model, metrics, intervals, population, threshold, isOwn }) => {
  const ofDice = metricsOf(byDice(population, metrics.flagged), null, payload.beta);
  showMetrics(findAll("[data-metric]", ofModel("#figures", model)), metrics, intervals, ofDice);
  setText(find("[data-threshold]"), thresholdText(model, threshold));
  showAll("[data-own-threshold]", isOwn);
}, "#figures");
