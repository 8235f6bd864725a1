// The answer follows the form. The address holds the form, so that a reload loses nothing.
import { redraw } from "./server.js";

const form = document.querySelector("#customer");
const answer = () => document.querySelector("#answer");
const address = () => `${location.pathname}?${new URLSearchParams(new FormData(form))}`;
let isAsking = false;

/** The last answer was for other values. */
function withdraw() {
  answer().textContent = "There is no answer for these values.";
  answer().ariaBusy = null;
}

async function follow() {
  answer().ariaBusy = true;
  if (isAsking) return;
  isAsking = true;
  for (let asked; asked !== address(); ) {
    asked = address();
    if (!(await redraw(asked, ["answer"]))) withdraw();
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
