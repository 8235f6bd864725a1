// The parts for specialists, which are folded away until asked for.

const folds = findAll("details.fold");
const foldsButton = find("#unfold");
const allAreOpen = () => folds.every((fold) => fold.open);

foldsButton.addEventListener("click", () => {
  const open = !allAreOpen();
  for (const fold of folds) fold.open = open;
});
for (const fold of folds) {
  fold.addEventListener("toggle", () => setText(foldsButton, allAreOpen() ? "Close all" : "Open all"));
}

// In a notebook's frame a plain link to "#money" would load the notebook's own address.
for (const link of findAll('a[href^="#"]')) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    const section = find(link.getAttribute("href"));
    const fold = section.closest("details");
    if (fold) fold.open = true;
    else section.tabIndex = -1;
    const target = fold ? find("summary", fold) : section;
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  });
}
