// Takes a file that is chosen, or dropped anywhere on the screen.
import "./database.js";
import "./following.js";
import { GONE } from "./server.js";

const zone = document.querySelector(".drop");
const chooser = zone.querySelector("input");
const sending = zone.querySelector(".sending");
const bar = sending.querySelector("progress");

function show(step, problem = "") {
  sending.hidden = !step;
  zone.querySelector(".actions").hidden = Boolean(step);
  sending.querySelector("p").textContent = step;
  zone.querySelector("[role=alert]").textContent = problem;
}

function send(files) {
  if (!sending.hidden || !files.length) return;
  if (files.length > 1) return show("", "Drop one file at a time.");
  const [file] = files;
  if (file.size > zone.dataset.largest) {
    return show("", `${file.name} is larger than ${zone.dataset.largest / 1e9} GB. Save fewer rows or columns, or zip it.`);
  }
  // Unlike fetch, this tells how far the sending has come.
  const request = new XMLHttpRequest();
  request.open("POST", `${zone.dataset.address}?${new URLSearchParams({ name: file.name })}`);
  request.upload.onprogress = (event) => (bar.value = event.loaded / (event.total || 1));
  request.upload.onload = () => {
    bar.removeAttribute("value");
    show(`Reading ${file.name}…`);
  };
  request.onload = () => (request.status === 201 ? location.assign(request.responseText) : show("", request.responseText));
  request.onerror = async () => {
    const isReadable = await file.slice(0, 1).arrayBuffer().then(() => true, () => false);
    show("", isReadable ? GONE : `${file.name} cannot be opened. Drop a file, not a folder, and close it in other programs.`);
  };
  show(`Copying ${file.name}…`);
  request.send(file);
}

zone.querySelector("[data-choose]").addEventListener("click", () => chooser.click());
chooser.addEventListener("change", () => {
  send([...chooser.files]);
  chooser.value = "";
});
addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
addEventListener("dragleave", () => zone.classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  send([...event.dataTransfer.files]);
});
// Back may bring the screen up as it was left.
addEventListener("pageshow", (event) => event.persisted && location.reload());
