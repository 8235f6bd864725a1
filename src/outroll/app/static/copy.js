// Copies the command line.

document.querySelector("[data-copies]")?.addEventListener("click", async ({ target }) => {
  await navigator.clipboard.writeText(document.getElementById(target.dataset.copies).textContent);
  target.textContent = "Copied";
});
