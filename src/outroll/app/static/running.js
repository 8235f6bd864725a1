// Follows a job, and shows what came of it once it is over.
import { ask } from "./server.js";

const { run } = document.querySelector("#running").dataset;
const bar = document.querySelector("progress");
const step = document.querySelector("#step");
let isLeaving = false;
addEventListener("submit", () => (isLeaving = true));

while (!isLeaving) {
  const job = await (await ask(`${run}/progress`))?.json();
  if (job?.is_over && !isLeaving) {
    location.replace(run);
    break;
  }
  if (job && !job.is_over) {
    if (job.share === null) bar.removeAttribute("value");
    else bar.value = job.share;
    if (step.textContent !== job.step) step.textContent = job.step;
    const seconds = Math.floor(job.seconds);
    const time = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    document.querySelector("#elapsed").textContent = job.share ? `${Math.floor(job.share * 100)}% · ${time}` : time;
  }
  await new Promise((resolve) => setTimeout(resolve, job ? 250 : 2000));
}
