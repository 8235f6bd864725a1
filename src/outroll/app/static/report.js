// Shows the report in its frame, and keeps the threshold that the reader slides to.
import "./printing.js";
import { ask } from "./server.js";

const frame = document.querySelector("iframe");
const keeping = document.querySelector("#keeping");
const hasModel = keeping?.hasAttribute("data-has-model");
// The saved model's threshold, where it is not the one that was judged.
const own = keeping?.dataset.own;
let kept = keeping?.dataset.kept ? Number(keeping.dataset.kept) : null;
let judged, point;

function words(isMoved) {
  if (point.typed) return "Amounts typed in the report are not saved. “Change and run again” judges with new ones.";
  if (!point.isBest) return `A threshold is kept only for the ${hasModel ? "chosen model" : "best score"}. Switch back to it to keep one.`;
  if (isMoved) return hasModel ? `Lists and downloads still use ${kept ?? (own || keeping.dataset.judged)}.` : "The slider has moved.";
  if (kept === null && own) return `The threshold is ${keeping.dataset.judged} here. Lists use ${own}, which suits the model that knows the latest rows too.`;
  if (kept === null) return `The threshold is ${keeping.dataset.judged}. Move the slider to try another.`;
  return `Threshold ${point.text} is kept${hasModel ? " for the downloads, new lists and checks" : ""}.`;
}

function show() {
  const isMoved = point.threshold !== (kept ?? judged);
  const status = keeping.querySelector("p");
  if (status.textContent !== words(isMoved)) status.textContent = words(isMoved);
  keeping.querySelector("#keep").hidden = !isMoved || !point.isBest;
  keeping.querySelector("#forget").hidden = isMoved || !point.isBest || kept === null;
}

frame.addEventListener("slide", ({ detail }) => {
  // The page first shows the threshold that was judged.
  judged ??= detail.threshold;
  point = detail;
  if (keeping) show();
});

keeping?.addEventListener("submit", async (event) => {
  event.preventDefault();
  const forgets = event.submitter.id === "forget";
  const threshold = forgets || point.threshold === judged ? null : point.threshold;
  const body = new URLSearchParams({ threshold: threshold ?? "" });
  if (!(await ask(keeping.action, { method: "POST", body }))) return;
  kept = threshold;
  if (forgets) location.reload();
  else show();
});

// Amounts that the form can say go along into the next run.
document.querySelector("form[action$='/repeat']")?.addEventListener("formdata", ({ formData }) => {
  const { tp, fp, fn, tn, fixedCost } = point?.typed ?? {};
  if (!(tp > 0 && fp <= 0) || fn || tn) return;
  for (const [name, amount] of Object.entries({ earning: tp - fp, cost: 0 - fp, fixed_cost: fixedCost })) {
    formData.set(name, amount);
  }
});

const menu = document.querySelector(".menu");
const closeMenu = () => menu?.removeAttribute("open");
addEventListener("click", ({ target }) => target.closest("summary") || closeMenu());
addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());
addEventListener("blur", closeMenu);

// Only now, so that the page's first word is heard.
frame.contentWindow.location.replace(frame.dataset.address);
