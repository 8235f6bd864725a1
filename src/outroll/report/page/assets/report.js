// Open at the best model, which is listed first, and at the threshold that was kept, if any.

if (host) {
  onPoint(({ model, threshold }) => {
    const typed = hasValues() && !hasOwnValues() ? { ...state.values, fixedCost: state.fixedCost } : null;
    const text = `${thresholdText(model, threshold)}${model.isLower ? " or lower" : ""}`;
    const detail = { threshold: asGiven(model, threshold), text, isBest: model === payload.models[0], typed };
    host.dispatchEvent(new CustomEvent("slide", { detail }));
  });
}
chooseModel(0);
const kept = find('meta[name="threshold"]');
if (kept) chooseThreshold(asGiven(payload.models[0], Number(kept.content)));
await Chart.drawn();

// Cards keep room for what a moved threshold adds, so that the slider does not move under the pointer.
function holdVerdicts() {
  const verdicts = find(".verdicts");
  verdicts.style.minHeight = "";
  verdicts.classList.toggle("measured", hasOwnValues());
  verdicts.style.minHeight = `${verdicts.offsetHeight}px`;
  verdicts.classList.remove("measured");
}

holdVerdicts();
addEventListener("resize", holdVerdicts);
document.body.dataset.ready = "";
