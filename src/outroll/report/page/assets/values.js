// The fields for the money: what a hit earns and acting costs, and what each cell earns.

// Beyond this, sums no longer hold every whole unit.
const LARGEST_VALUE = 1e15;
const valueFields = Object.fromEntries((IS_BY_ROW ? [] : CELLS).map((cell) => [cell, find(`#value-${cell}`)]));
const costField = find("#fixed-cost");
// None where the report's own values take the four cells to say.
const amountFields = find("#earns") ? { earns: find("#earns"), costs: find("#costs") } : {};
const moneyFields = [...Object.values(amountFields), ...Object.values(valueFields), costField];
// For each kind of mistake, the cell of the same class that is right.
const MISTAKES = IS_BY_ROW ? {} : { fp: "tn", fn: "tp" };

/** So that 0.3 less 0.1 is 0.2, as in Python. */
function less(a, b) {
  const digits = 14 - Math.floor(Math.log10(Math.max(Math.abs(a), Math.abs(b), 1)));
  return Number((a - b).toFixed(Math.max(digits, 0)));
}

/** Null where it takes the four cells to say them. As `amounts_of` in amounts.py. */
function amountsOf({ tp, fp, fn, tn }) {
  return fn || tn || fp > 0 || tp < fp ? null : { earns: less(tp, fp), costs: 0 - fp };
}

function fill(input, value) {
  input.value = value === Number(input.defaultValue) ? input.defaultValue : value ? plainDigits(value) : "";
}

function readSum(input) {
  const text = input.value.trim();
  if (!text || text === input.defaultValue) return { value: Number(text) };
  // Accountants put a negative sum in brackets.
  const bare = text.replace(payload.currency.trim(), "").replace(/[\p{Sc}\u2060]/gu, "").replace(/^\((.*)\)$/, "-$1");
  const read = theNumber(text, readingsOf(bare));
  if (Math.abs(read.value) > LARGEST_VALUE) return { problem: `“${text}” is too large to count with.` };
  if (!Object.values(valueFields).includes(input) && read.value < 0) return { problem: "it cannot be negative." };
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

function amountsToCells() {
  const [earns, costs] = [amountFields.earns, amountFields.costs].map((input) => readSum(input).value);
  if (earns === undefined || costs === undefined) return;
  const cells = { ...NO_VALUES, tp: less(earns, costs), fp: 0 - costs };
  for (const cell of CELLS) fill(valueFields[cell], cells[cell]);
}

function cellsToAmounts() {
  const cells = Object.fromEntries(Object.entries(valueFields).map(([cell, input]) => [cell, readSum(input).value]));
  const amounts = Object.values(cells).includes(undefined) ? null : amountsOf(cells);
  for (const [name, input] of Object.entries(amountFields)) {
    fill(input, amounts?.[name]);
    input.disabled = !amounts;
    input.placeholder = amounts ? "0" : "see the cells";
  }
}

/** The other way of saying the values follows the field that was edited. */
function takeValues(edited) {
  if (Object.values(amountFields).includes(edited)) amountsToCells();
  else if (edited !== costField) cellsToAmounts();
  readValues();
  askAboutSigns();
  showAll("[data-own-values]", hasOwnValues());
  showAll("[data-other-values]", !hasOwnValues());
  showProfitCurve(state.point.model);
  settleOn(state.point);
}

askAboutSigns();
for (const input of moneyFields) input.addEventListener("input", () => takeValues(input));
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
