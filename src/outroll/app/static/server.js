// Asking the app, and saying so when that fails.
import { patch } from "./patch.js";

export const GONE = "outroll is not answering. Start it again, and open the link that it prints.";

export function showTrouble(message) {
  const notice = document.querySelector("#trouble");
  if (notice.textContent !== message) notice.textContent = message;
}

/** The response, or null once the trouble is on the screen, after `lost`: what it means for her. */
export async function ask(address, options, lost = "") {
  const response = await fetch(address, options).catch(() => null);
  showTrouble(response?.ok ? "" : `${lost} ${(await response?.text()) ?? GONE}`.trim());
  return response?.ok ? response : null;
}

export async function screenAt(address) {
  const response = await ask(address);
  return response && new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Makes the elements with these ids like those of the screen at `address`. False if none came. */
export async function redraw(address, ids) {
  const screen = await screenAt(address);
  if (!screen) return false;
  for (const id of ids) {
    if (!screen.getElementById(id)) {
      location.reload();
      break;
    }
    patch(document.getElementById(id), screen.getElementById(id));
  }
  return true;
}
