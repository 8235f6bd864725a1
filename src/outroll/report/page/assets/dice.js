// "Roll the dice": the ROC curves of models that give every case a uniform random score.

const ROLLS = 5;
const ROLL_STEPS = 250;

/** How many of `count` cases fall, each with that chance. Large numbers take the normal curve. */
function randomBinomial(count, chance) {
  if (chance >= 1) return count;
  const mean = count * chance;
  if (mean * (1 - chance) > 50) {
    const normal = Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
    const drawn = Math.round(mean + normal * Math.sqrt(mean * (1 - chance)));
    return Math.min(Math.max(drawn, 0), count);
  }
  const gap = () => Math.floor(Math.log(1 - Math.random()) / Math.log(1 - chance)) + 1;
  let fallen = 0;
  for (let place = gap(); place <= count; place += gap()) fallen += 1;
  return fallen;
}

/** The share of a class that is flagged as the threshold falls from 1 to 0. */
function rollClass(size) {
  const shares = [0];
  let left = size;
  for (let steps = ROLL_STEPS; steps > 0; steps -= 1) {
    left -= randomBinomial(left, 1 / steps);
    shares.push(1 - left / size);
  }
  return shares;
}

function areaUnder({ x, y }) {
  return x.slice(1).reduce((sum, right, i) => sum + ((right - x[i]) * (y[i] + y[i + 1])) / 2, 0);
}

function clearRolls() {
  charts.roc.move({ rolls: [] });
  setShown(find("#rolled"), false);
}

/** `classSizes` gives the number of positives and negatives at the time of the roll. */
function offerDice(classSizes) {
  find("#roll").addEventListener("click", () => {
    const [positives, negatives] = classSizes();
    const roll = (_, line) => ({ line, x: rollClass(negatives), y: rollClass(positives) });
    const rolls = Array.from({ length: ROLLS }, roll);
    charts.roc.move({ rolls });
    setShown(find("#rolled"), true);
    const areas = rolls.map((curve) => decimal(areaUnder(curve))).sort();
    setText(find("#rolled span"), `These ${payload.words.dice_curves} have AUCs of ${areas.join(", ")}.`);
  });
  find("#clear-rolls").addEventListener("click", () => {
    clearRolls();
    find("#roll").focus();
  });
}
