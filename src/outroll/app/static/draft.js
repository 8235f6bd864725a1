// Saves each change to a draft, and redraws what depends on it.
import { ask, redraw } from "./server.js";

const form = () => document.querySelector("#draft");
// One at a time, so that none sends answers that an earlier one is about to replace.
let saves = Promise.resolve();
let unsaved = 0;

async function save(ids) {
  const body = new URLSearchParams(new FormData(form()));
  const parts = ids.map((id) => document.getElementById(id));
  for (const part of parts) part.ariaBusy = true;
  const response = await ask(form().action, { method: "POST", body, keepalive: String(body).length < 30_000 });
  if (response?.headers.has("refresh")) location.reload();
  else if (response && ids.length) await redraw(location.pathname, ids);
  for (const part of parts) part.ariaBusy = null;
  unsaved -= 1;
}

function saveInTurn(ids) {
  unsaved += 1;
  saves = saves.then(() => save(ids));
}

addEventListener("change", ({ target }) => saveInTurn(target.dataset.redraws?.split(" ") ?? []));
// What is still being typed survives a reload too.
addEventListener("input", ({ target }) => {
  if (target.matches("input:not([type=checkbox], [data-redraws])")) saveInTurn([]);
});

addEventListener("submit", async (event) => {
  if (!unsaved) return;
  event.preventDefault();
  const { name, value } = event.submitter;
  while (unsaved) await saves;
  const buttons = [...form().querySelectorAll("button")];
  buttons.findLast((button) => button.name === name && button.value === value)?.click();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());
