// Wilson's interval for plain counts, as in inference/proportions.py.

/** The share at which at least `hits` of `size` come up with the chance `tail`. */
function exactLow(hits, size, tail) {
  let [low, high] = [0, hits / size];
  for (let step = 0; step < 60; step += 1) {
    const share = (low + high) / 2;
    let [chance, fewer] = [Math.exp(size * Math.log1p(-share)), 0];
    for (let count = 0; count < hits; count += 1) {
      fewer += chance;
      chance *= ((size - count) / (count + 1)) * (share / (1 - share));
    }
    if (1 - fewer < tail) low = share;
    else high = share;
  }
  return low;
}

function wilsonLow(hits, size, { reach, tail }) {
  const [share, pull] = [hits / size, (reach * reach) / size];
  const low = (share * share) / (share + pull / 2 + Math.sqrt(pull * share * (1 - share) + (pull * pull) / 4));
  // After a few hits Wilson's end is too high, so the exact one-sided bound stands in.
  return hits > 0 && hits < reach * reach ? Math.min(low, exactLow(hits, size, tail)) : low;
}

/** Of the metrics that are plain proportions; of none under weights or clusters. */
function wilsonIntervals({ wilson }, matrix) {
  if (!wilson) return {};
  const sumOf = (cells) => cells.reduce((sum, cell) => sum + matrix[cell], 0);
  const intervals = {};
  for (const [key, parts] of Object.entries(payload.proportions)) {
    const [hits, size] = parts.map(sumOf);
    if (size) intervals[key] = [wilsonLow(hits, size, wilson), 1 - wilsonLow(size - hits, size, wilson)];
  }
  return intervals;
}
