// What is said of the SQL, and its command, follow the form.
import { redraw } from "./server.js";

const form = document.querySelector("#sql");
let redraws = Promise.resolve();

form.addEventListener("change", () => {
  const address = `${location.pathname}?${new URLSearchParams(new FormData(form))}`;
  history.replaceState(null, "", address);
  redraws = redraws.then(() => redraw(address, ["about", "command"]));
});
