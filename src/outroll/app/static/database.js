// Asks a database for its tables, and then for the one that is chosen. The password stays in its field.
import { GONE } from "./server.js";

const form = document.querySelector("#database");
const choice = form.querySelector(".choice");
const button = form.querySelector("button");
const notice = form.querySelector("[role=alert]");

function offer(tables) {
  form.elements.table.replaceChildren(...tables.map((name) => new Option(name, name)));
  choice.hidden = choice.disabled = !tables.length;
  button.textContent = tables.length ? "Read it" : "Connect";
}

form.elements.address.addEventListener("input", () => offer([]));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = new URLSearchParams(new FormData(form));
  notice.textContent = "";
  button.disabled = form.ariaBusy = true;
  const response = await fetch(form.action, { method: "POST", body }).catch(() => null);
  if (response?.status === 201) return location.assign(await response.text());
  button.disabled = form.ariaBusy = false;
  if (!response?.ok) {
    notice.textContent = (await response?.text()) ?? GONE;
    return;
  }
  offer(await response.json());
  form.elements.table.focus();
});
