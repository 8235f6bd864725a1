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
const onPoint = (follow) => pointFollowers.push(follow);

/** The part of `selector` that belongs to the model in view. */
const ofModel = (selector, model) =>
  find(`${selector} [data-model="${payload.models.indexOf(model)}"]`);

function chooseThreshold(threshold, model = state.point.model) {
  state.point = pointAt(model, exactThreshold(model, threshold));
  for (const follow of pointFollowers) follow(state.point);
}

function chooseModel(place) {
  const model = payload.models[place];
  for (const part of findAll("[data-model]")) setShown(part, Number(part.dataset.model) === place);
  for (const follow of modelFollowers) follow(model, place);
  chooseThreshold(model.threshold, model);
}
