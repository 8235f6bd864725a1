// The matrix at the slider, and a pinned one beside it.

function matrixCaption({ model, threshold }) {
  return `${payload.models.length > 1 ? `${model.quoted} ` : ""}at ${shortNumber(threshold)}`;
}

onPoint((point) => showMatrix(find("#matrix"), point.matrix, `Now: ${matrixCaption(point)}`));

find("#pin").addEventListener("click", ({ target }) => {
  const isPinned = find("#pinned").classList.toggle("shown");
  find(".matrices").classList.toggle("two", isPinned);
  setText(target, isPinned ? "Unpin" : "Pin");
  showMatrix(find("#pinned"), state.point.matrix, `Pinned: ${matrixCaption(state.point)}`);
});
