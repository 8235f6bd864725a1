// The answer follows the form. The address holds the form, so that a reload loses nothing.
import { redraw } from "./server.js";

const form = document.querySelector("#customer");
const answer = () => document.querySelector("#answer");
const address = () => `${location.pathname}?${new URLSearchParams(new FormData(form))}`;
let isAsking = false;

async function follow() {
  answer().ariaBusy = true;
  if (isAsking) return;
  isAsking = true;
  for (let asked; asked !== address(); ) {
    asked = address();
    await redraw(asked, ["answer"]);
  }
  history.replaceState(null, "", address());
  isAsking = false;
}

form.addEventListener("input", follow);
addEventListener("click", ({ target }) => {
  if (!target.dataset.fills) return;
  const field = document.getElementById(target.dataset.fills);
  field.value = target.value;
  field.focus();
  follow();
});
form.addEventListener("submit", (event) => event.preventDefault());
