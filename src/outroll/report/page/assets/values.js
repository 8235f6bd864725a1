// The fields for what each cell earns.

// Beyond this, sums no longer hold every whole unit.
const LARGEST_VALUE = 1e15;
const valueFields = Object.fromEntries((IS_BY_ROW ? [] : CELLS).map((cell) => [cell, find(`#value-${cell}`)]));
const costField = find("#fixed-cost");
const moneyFields = [...Object.values(valueFields), costField];
// For each kind of mistake, the cell of the same class that is right.
const MISTAKES = IS_BY_ROW ? {} : { fp: "tn", fn: "tp" };

function readSum(input) {
  const text = input.value.trim();
  if (!text || text === input.defaultValue) return { value: Number(text) };
  // Accountants put a negative sum in brackets.
  const bare = text.replace(payload.currency.trim(), "").replace(/[\p{Sc}\u2060]/gu, "").replace(/^\((.*)\)$/, "-$1");
  const read = theNumber(text, readingsOf(bare));
  if (Math.abs(read.value) > LARGEST_VALUE) return { problem: `“${text}” is too large to count with.` };
  if (input === costField && read.value < 0) return { problem: "it cannot be negative." };
  return read;
}

function readValues() {
  const read = new Map(moneyFields.map((input) => [input, readSum(input)]));
  for (const [input, { problem }] of read) input.ariaInvalid = Boolean(problem);
  const unread = moneyFields.filter((input) => read.get(input).problem);
  setText(find("#value-problem"), unread.map((input) => `${input.dataset.title}: ${read.get(input).problem}`).join(" "));
  const typed = Object.entries(valueFields).map(([cell, input]) => [cell, read.get(input).value]);
  state.values = unread.length ? null : { ...payload.values, ...Object.fromEntries(typed) };
  state.fixedCost = read.get(costField).value;
}

/** A mistake that earns something is most often a cost that lacks its minus. */
function askAboutSigns() {
  for (const [cell, right] of Object.entries(MISTAKES)) {
    const [question, value] = [find(`[data-sign="${cell}"]`), state.values?.[cell]];
    setShown(question, value > 0 && (value !== payload.values?.[cell] || value > state.values[right]));
    setPart(question, "value", money(value));
    setPart(question, "cost", money(-value));
  }
}

function takeValues() {
  readValues();
  askAboutSigns();
  showAll("[data-own-values]", hasOwnValues());
  showAll("[data-other-values]", !hasOwnValues());
  showProfitCurve(state.point.model);
  settleOn(state.point);
}

askAboutSigns();
for (const input of moneyFields) input.addEventListener("input", takeValues);
for (const cell of Object.keys(MISTAKES)) {
  find(`[data-sign="${cell}"] button`).addEventListener("click", () => {
    valueFields[cell].value = plainDigits(-state.values[cell]);
    takeValues();
    valueFields[cell].focus();
  });
}
for (const button of findAll("[data-restore]")) {
  button.addEventListener("click", () => {
    for (const input of moneyFields) input.value = input.defaultValue;
    takeValues();
    resetThreshold();
    slider.focus({ preventScroll: true });
  });
}
