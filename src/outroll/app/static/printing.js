// A browser prints a frame no longer than one sheet. So a copy of the page is printed in its place.
const frame = document.querySelector("iframe");
const copy = Object.assign(document.createElement("div"), { id: "printed" });
// The page's styles and the app's stay apart.
const shadow = copy.attachShadow({ mode: "open" });

addEventListener("beforeprint", () => {
  const page = frame.contentDocument;
  if (!page?.querySelector("main")) return;
  const styles = new CSSStyleSheet();
  styles.replaceSync(page.querySelector("style").textContent);
  shadow.adoptedStyleSheets = [styles];
  shadow.replaceChildren(page.body.cloneNode());
  shadow.firstChild.append(page.querySelector("main").cloneNode(true));
  for (const { id, value } of page.querySelectorAll("select")) shadow.getElementById(id).value = value;
  frame.before(copy);
});

addEventListener("afterprint", () => copy.remove());
