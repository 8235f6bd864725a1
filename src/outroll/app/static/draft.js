// Saves each change to a draft as one answer, "setting=value", and redraws what follows from it.
import { patch } from "./patch.js";
import { ask, screenAt, showTrouble } from "./server.js";

const NOT_SAVED = "Your last change is not saved yet, so keep this tab open.";
const ELSEWHERE = "These choices were changed in another tab. This is how they stand now.";

const form = document.querySelector("#draft");
// By control, what the app has yet to confirm.
const unsaved = new Map();
const foldedByHand = new Set();
let turns = Promise.resolve();
let released = Promise.resolve();
let [isOutdated, isStale, hasFailed, typing, retry] = [false, false, false, null, 0];
let timesStale = 0;

const controls = () => [...form.querySelectorAll("input[name], select, textarea")];
const stateOf = (control) => (control.type === "checkbox" ? "checked" : "value");

function asDrawn(control) {
  if (control.type === "checkbox") return control.defaultChecked;
  if (!control.options) return control.defaultValue;
  return ([...control.options].find((option) => option.defaultSelected) ?? control.options[0])?.value ?? "";
}
const differs = (control) => control[stateOf(control)] !== asDrawn(control);

function answerOf({ name, value, type, checked, dataset }) {
  if (type === "checkbox" && !checked) return dataset.off;
  return name === "answer" ? value : `${name}=${value}`;
}

function bodyOf(fields) {
  const answers = [...unsaved.values()].map((answer) => ["answer", answer]);
  return new URLSearchParams([["seen", form.dataset.seen], ...answers, ...Object.entries(fields)]);
}

async function save(fields = {}) {
  const [sent, body] = [[...unsaved], bodyOf(fields)];
  const options = { method: "POST", body, keepalive: String(body).length < 30_000 };
  const response = await ask(form.action, options, sent.length ? NOT_SAVED : "");
  hasFailed = !response;
  if (hasFailed) return;
  for (const [key, answer] of sent) if (unsaved.get(key) === answer) unsaved.delete(key);
  if (response.headers.has("seen")) form.dataset.seen = response.headers.get("seen");
  else [isOutdated, isStale, timesStale] = [true, true, timesStale + 1];
}

async function draw() {
  const screen = await screenAt(location.pathname);
  hasFailed = !screen;
  if (hasFailed) return;
  const fresh = screen.querySelector("#draft");
  if (!fresh) {
    location.replace(location.pathname);
    return new Promise(() => {});
  }
  await released;
  if (unsaved.size) return; // A later turn draws those too.
  for (const fold of fresh.querySelectorAll("details[id]")) {
    fold.open = document.getElementById(fold.id)?.open || (fold.open && !foldedByHand.has(fold.id));
  }
  const focused = document.activeElement.id;
  patch(form, fresh);
  for (const control of controls()) {
    if (control !== typing && differs(control)) control[stateOf(control)] = asDrawn(control);
  }
  if (document.activeElement === document.body) document.getElementById(focused)?.focus();
  if (isStale) showTrouble(ELSEWHERE);
  isOutdated = isStale = false;
}

/** One request at a time, so that the app takes the changes in their order. */
function inTurn(first = () => unsaved.size && save()) {
  turns = turns.then(async () => {
    hasFailed = false;
    await first();
    if (isOutdated && !hasFailed && !unsaved.size) await draw();
    if (hasFailed || !isOutdated) form.ariaBusy = null;
    clearTimeout(retry);
    if (unsaved.size || isOutdated) retry = setTimeout(inTurn, 2000);
  });
  return turns;
}

function say(key, answer, redraws) {
  unsaved.delete(key);
  unsaved.set(key, answer);
  if (redraws) isOutdated = form.ariaBusy = true;
  inTurn();
}

// Such a field, an amount for one, changes nothing else on the screen. It is saved key by key.
const isPlain = (control) => control.matches("input:not([type=checkbox], [data-redraws])");
const change = (control) => say(control, answerOf(control), !isPlain(control));

function endTyping() {
  if (typing) change(typing);
  typing = null;
}

form.addEventListener("input", ({ target }) => {
  if (target !== typing) endTyping();
  if (target.matches("[data-redraws], textarea")) typing = target;
  else change(target);
});
// Not while she only looks into another window.
form.addEventListener("focusout", ({ target }) => target !== document.activeElement && endTyping());
form.addEventListener("click", ({ target }) => foldedByHand.add(target.closest("summary")?.parentElement.id));

// A redraw between press and release would move a button from under the pointer.
form.addEventListener("pointerdown", ({ target, button }) => {
  if (button || !target.closest("button, a, summary, .tick")) return;
  released = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => setTimeout(resolve), { once: true });
  });
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  endTyping();
  const { name, value } = event.submitter;
  if (name !== "start") return say(value, value, true);
  const before = timesStale;
  await inTurn(async () => {
    if (unsaved.size) await save();
    // Only what she has seen is run.
    if (hasFailed || timesStale !== before || !form.reportValidity()) return;
    form.ariaBusy = true;
    await save({ start: value });
    isOutdated ||= !hasFailed;
  });
  form.querySelector("#questions [role=alert]")?.scrollIntoView({ block: "center" });
});

addEventListener("focus", () => inTurn(save));
addEventListener("beforeunload", (event) => hasFailed && unsaved.size && event.preventDefault());
addEventListener("pagehide", () => {
  endTyping();
  if (unsaved.size) fetch(form.action, { method: "POST", body: bodyOf({}), keepalive: true });
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
// She may have been quicker than this script.
controls().filter(differs).forEach(change);
