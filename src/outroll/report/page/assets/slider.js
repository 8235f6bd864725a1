// The bar that stays in view: model, number field and slider. The slider counts stops.

const slider = find("#slider");
const field = find("#threshold");
const sliderNote = find("#slider-note");
const TICK_ROOM = 48;

function showTicks({ stops, table }) {
  const box = find("#ticks");
  const ticks = [];
  let free = -Infinity;
  const labelled = stops.length <= 12 ? stops : table.model.map((row) => row.threshold);
  for (const threshold of labelled) {
    const along = stops.indexOf(threshold) / Math.max(stops.length - 1, 1);
    if (along * box.clientWidth < free) continue;
    free = along * box.clientWidth + TICK_ROOM;
    const tick = make("span", {}, String(Number(threshold.toPrecision(3))));
    tick.style.left = `${along * 100}%`;
    ticks.push(tick);
  }
  box.replaceChildren(...ticks);
}

onModel((model, place) => {
  slider.max = model.stops.length - 1;
  showTicks(model);
  if (find("#model")) find("#model").value = place;
  for (const row of findAll("[data-choice]")) {
    const isCurrent = Number(row.dataset.choice) === place;
    row.classList.toggle("current", isCurrent);
    find("button", row).ariaPressed = isCurrent;
  }
});

let isTyping = false;

onPoint(({ model, threshold, intervals }) => {
  slider.value = nearestPlace(model.stops, threshold);
  slider.ariaValueText = String(threshold);
  if (!isTyping) field.value = threshold;
  const between = "These counts are exact. Intervals are given at the slider's stops only.";
  setText(sliderNote, intervals.recall ? "" : between);
});

/** While the reader types, the field keeps their digits. */
function takeTyped(isFinished) {
  const typed = field.valueAsNumber;
  if (!Number.isFinite(typed)) {
    if (isFinished) field.value = state.point.threshold;
    return;
  }
  isTyping = !isFinished;
  chooseThreshold(typed);
  isTyping = false;
  const { threshold } = state.point;
  if (threshold !== typed) {
    const reason = `the nearest threshold to ${typed} whose exact counts are in this page`;
    setText(sliderNote, `Snapped to ${threshold}, ${reason}.`);
  }
}

field.addEventListener("input", () => takeTyped(false));
field.addEventListener("change", () => takeTyped(true));
// The field's own arrows would step by 1, which is the whole range of a probability.
field.addEventListener("keydown", (event) => {
  const { model, threshold } = state.point;
  const next = {
    ArrowUp: () => model.stops.find((stop) => stop > threshold),
    ArrowDown: () => model.stops.findLast((stop) => stop < threshold),
  }[event.key];
  if (!next) return;
  event.preventDefault();
  chooseThreshold(next() ?? threshold);
});
slider.addEventListener("input", () => slideTo(state.point.model.stops[slider.value]));
slider.addEventListener("change", catchUp);
find("#reset").addEventListener("click", () => chooseThreshold(state.point.model.threshold));
find("#model")?.addEventListener("change", (event) => chooseModel(Number(event.target.value)));
for (const row of findAll("[data-choice]")) {
  find("button", row).addEventListener("click", () => chooseModel(Number(row.dataset.choice)));
}
addEventListener("resize", () => showTicks(state.point.model));
