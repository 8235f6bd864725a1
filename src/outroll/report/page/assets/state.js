// What the reader has chosen, and the parts of the page that follow it.

const NO_VALUES = { tp: 0, fp: 0, fn: 0, tn: 0 };
const state = {
  point: null,
  // The point that the reader last moved to. Without one, each model shows its own threshold.
  wanted: null,
  pinned: null,
  // Null while a field cannot be read.
  values: payload.values ?? NO_VALUES,
  fixedCost: payload.fixedCost,
};
const modelFollowers = [];
const pointFollowers = [];
const onModel = (follow) => modelFollowers.push(follow);

/** A follower that names its section may lag while the slider moves and the section is unseen. */
function onPoint(follow, section) {
  const work = () => follow(state.point);
  pointFollowers.push(section ? whenInSight(find(section), work) : work);
}

/** The part of `selector` that belongs to the model in view. */
const ofModel = (selector, model) =>
  find(`${selector} [data-model="${payload.models.indexOf(model)}"]`);

function showPoint(point) {
  state.point = point;
  for (const follow of pointFollowers) follow();
}

function settleOn(point) {
  showPoint(point);
  catchUp();
}

function slideTo(threshold) {
  state.wanted = pointAt(state.point.model, threshold);
  showPoint(state.wanted);
}

function chooseThreshold(threshold) {
  slideTo(threshold);
  catchUp();
}

function resetThreshold() {
  state.wanted = null;
  settleOn(pointAt(state.point.model, state.point.model.threshold));
}

function chooseModel(place) {
  const model = payload.models[place];
  for (const part of findAll("[data-model]")) setShown(part, Number(part.dataset.model) === place);
  for (const follow of modelFollowers) follow(model, place);
  settleOn(state.wanted ? carriedOver(state.wanted, model) : pointAt(model, model.threshold));
}

/** Only probabilities are known to share a scale. Other scores get a threshold that flags about as many. */
function carriedOver({ model: from, threshold, matrix }, model) {
  if (model === from || (model.isProbability && from.isProbability)) return pointAt(model, threshold);
  const cut = nearestPlace(model.tp.map((tp, place) => tp + model.fp[place]), matrix.tp + matrix.fp);
  const remark = "These scores may have another scale, so the threshold is one that flags about as many.";
  return { ...pointAt(model, thresholdFor(model, cut)), remark };
}
