// The figures of a confusion matrix, as in stats/tally/metrics.py.

const CELLS = ["tp", "fp", "fn", "tn"];
const ratio = (top, bottom) => (bottom === 0 ? NaN : top / bottom);
const positivesOf = (m) => m.tp + m.fn;
const negativesOf = (m) => m.fp + m.tn;
const totalOf = (m) => positivesOf(m) + negativesOf(m);
const flaggedShare = (m) => (m.tp + m.fp) / totalOf(m);

/** The factors on the classes that restate a sample; its groups take the same. */
function classScales(m, prevalence) {
  const up = ratio(prevalence * totalOf(m), positivesOf(m));
  return [up, ratio((1 - prevalence) * totalOf(m), negativesOf(m))];
}

function restated(m, prevalence, whole = m) {
  if (!prevalence) return m;
  const [up, down] = classScales(whole, prevalence);
  return { tp: m.tp * up, fp: m.fp * down, fn: m.fn * up, tn: m.tn * down };
}

/** What dice get on average when they flag that share of the same cases. */
function byDice(m, share) {
  const [yes, no] = [positivesOf(m), negativesOf(m)];
  return { tp: yes * share, fp: no * share, fn: yes * (1 - share), tn: no * (1 - share) };
}

function metricsOf(sample, prevalence = null, beta = 2) {
  const m = restated(sample, prevalence);
  const [yes, no, flagged, unflagged] = [positivesOf(m), negativesOf(m), m.tp + m.fp, m.fn + m.tn];
  const recall = ratio(sample.tp, positivesOf(sample));
  const fallout = ratio(sample.fp, negativesOf(sample));
  const specificity = ratio(sample.tn, negativesOf(sample));
  const precision = ratio(m.tp, flagged);
  const fScore = (b) => ratio((1 + b * b) * m.tp, (1 + b * b) * m.tp + b * b * m.fn + m.fp);
  const agreement = m.tp * m.tn - m.fp * m.fn;
  return {
    accuracy: (m.tp + m.tn) / totalOf(m),
    precision,
    recall,
    fallout,
    specificity,
    npv: ratio(m.tn, unflagged),
    flagged: flaggedShare(m),
    f1: fScore(1),
    f_beta: fScore(beta),
    balanced_accuracy: (recall + specificity) / 2,
    mcc: ratio(agreement, Math.sqrt(yes * no) * Math.sqrt(flagged * unflagged)),
    kappa: ratio(2 * agreement, flagged * no + yes * unflagged),
    lift: ratio(precision, yes / totalOf(m)),
    lr_positive: ratio(recall, fallout),
    lr_negative: ratio(ratio(sample.fn, positivesOf(sample)), specificity),
  };
}
