// Keeps a list of runs up to date for as long as one of them is running.
import { patch } from "./patch.js";
import { screenAt } from "./server.js";

const listIn = (screen) => screen?.querySelector(".runs")?.closest(".card");
const running = () => [...document.querySelectorAll("[data-running]")];

async function isOver({ dataset }) {
  const response = await fetch(`${dataset.running}/progress`).catch(() => null);
  return !response?.ok || (await response.json()).is_over;
}

async function follow() {
  while (running().length) {
    await new Promise((resolve) => setTimeout(resolve, 1000));
    if (!(await Promise.all(running().map(isOver))).includes(true)) continue;
    const screen = await screenAt(location.pathname);
    if (listIn(screen)) patch(listIn(document), listIn(screen));
    else if (screen) return location.reload();
  }
}

follow();
