// Asking the app, and saying so when that fails.

export const GONE = "outroll is not answering. Start it again: your runs and choices are saved.";

export function showTrouble(message) {
  const notice = document.querySelector("#trouble");
  if (notice.textContent !== message) notice.textContent = message;
}

/** The response, or null once the trouble is on the screen. */
export async function ask(address, options) {
  const response = await fetch(address, options).catch(() => null);
  showTrouble(response?.ok ? "" : ((await response?.text()) ?? GONE));
  return response?.ok ? response : null;
}

/** Replaces the elements with these ids by those of the screen at `address`. */
export async function redraw(address, ids) {
  const response = await ask(address);
  if (!response) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const focused = document.activeElement.id;
  const opened = [...document.querySelectorAll("details[id][open]")].map((details) => details.id);
  for (const id of ids) {
    const part = fresh.getElementById(id);
    if (!part) return location.reload();
    document.getElementById(id).replaceWith(part);
  }
  for (const id of opened) document.getElementById(id)?.setAttribute("open", "");
  if (document.activeElement === document.body) document.getElementById(focused)?.focus();
}
