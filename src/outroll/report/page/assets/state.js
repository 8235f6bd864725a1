// What the reader has chosen, and the parts of the page that follow it.

const NO_VALUES = { tp: 0, fp: 0, fn: 0, tn: 0 };
const state = {
  point: null,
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

function slideTo(threshold, model = state.point.model) {
  state.point = pointAt(model, exactThreshold(model, threshold));
  for (const follow of pointFollowers) follow();
}

function chooseThreshold(threshold, model) {
  slideTo(threshold, model);
  catchUp();
}

function chooseModel(place) {
  const model = payload.models[place];
  for (const part of findAll("[data-model]")) setShown(part, Number(part.dataset.model) === place);
  for (const follow of modelFollowers) follow(model, place);
  chooseThreshold(model.threshold, model);
}
