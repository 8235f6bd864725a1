// Open at the best model, which is listed first.

chooseModel(0);
await Chart.drawn();

// Cards keep the height they open with, so that the slider does not move under the pointer.
function holdVerdicts() {
  const verdicts = find(".verdicts");
  verdicts.style.minHeight = "";
  verdicts.style.minHeight = `${verdicts.offsetHeight}px`;
}

holdVerdicts();
addEventListener("resize", holdVerdicts);
document.body.dataset.ready = "";
