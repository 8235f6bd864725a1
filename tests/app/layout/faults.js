// What a reader could not read, as a list of sentences. It measures the lines of text as laid out.
() => {
  // So many pixels are forgiven, since a line's box is larger than its letters.
  const SLACK = 3;
  const isPrint = matchMedia("print").matches;
  // These end in "…" on purpose: the name is the screen's heading too, and the cell is a preview.
  const MAY_BE_CUT = isPrint ? ":not(*)" : ".trail, .sheets small, .cells td:not(.why)";
  const UNSEEN = ".unseen, .skip, select, textarea, script, style, noscript, title";
  const faults = new Set();
  const styles = new Map();
  const styleOf = (element) => styles.get(element) ?? styles.set(element, getComputedStyle(element)).get(element);
  const ancestors = (element) => (element ? [element, ...ancestors(element.parentElement)] : []);
  const nameOf = (element) => [element.localName, element.getAttribute("id") ?? element.classList[0]].join(" ").trim();
  const said = (node) => `"${node.data.trim().replace(/\s+/g, " ").slice(0, 40)}"`;

  function note(kind, node, more = "") {
    const place = node.parentElement.closest("[id]:not(svg *), [data-chart], body");
    faults.add(`${kind}: ${said(node)} in ${place.dataset.chart ?? nameOf(place)} ${more}`.trim());
  }

  function boxesOf(node, start, end) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter(({ width, height }) => width && height);
  }

  /** The box of each line, without the space above and below its letters. */
  function linesOf(node) {
    const isTurned = Math.abs(node.parentElement.getCTM?.().b) > 0.1;
    return boxesOf(node, node.data.search(/\S/), node.data.trimEnd().length).map((box) => {
      const [x, y] = isTurned ? [box.width / 8, 0] : [0, box.height / 8];
      return { left: box.left + x, right: box.right - x, top: box.top + y, bottom: box.bottom - y };
    });
  }

  const sticksOutSideways = (line, box) => line.left < box.left - SLACK || line.right > box.right + SLACK;
  const sticksOut = (line, box) => sticksOutSideways(line, box) || line.top < box.top - SLACK || line.bottom > box.bottom + SLACK;
  const scrolls = (style) => !isPrint && /auto|scroll/.test(style.overflowX);
  const clips = (style) => style.overflowX !== "visible" || /paint|content|strict/.test(style.contain);
  const isPainted = (style) => style.backgroundColor !== "rgba(0, 0, 0, 0)";
  const floats = (style) => /sticky|fixed|absolute/.test(style.position) && isPainted(style);

  /** Notes where a box cuts the lines, and gives what is left of them to see. */
  function inSight(node, lines) {
    let isWithinReach = false;
    for (const element of ancestors(node.parentElement).slice(0, -2)) {
      const style = styleOf(element);
      const isEdge = isPainted(style) || element.matches("td, th");
      if (style.display === "inline" && !element.matches("svg")) continue;
      if (!clips(style) && !isEdge) continue;
      const box = element.getBoundingClientRect();
      isWithinReach ||= scrolls(style) || element.matches(MAY_BE_CUT);
      if (!isWithinReach && lines.some((line) => sticksOut(line, box))) {
        note(clips(style) ? "clipped" : "spilt", node, `by ${nameOf(element)}`);
        return lines;
      }
      if (clips(style)) {
        lines = lines.map((line) => ({ ...line, right: Math.min(line.right, box.right), bottom: Math.min(line.bottom, box.bottom) }));
      }
      // What floats, such as a menu, hangs out of its place.
      if (floats(style)) break;
    }
    lines = lines.filter((line) => line.left < line.right && line.top < line.bottom);
    const page = { left: -scrollX, right: document.documentElement.clientWidth - scrollX };
    if (lines.some((line) => sticksOutSideways(line, page))) note("off the page", node);
    return lines;
  }

  /** A word is broken, though into pieces of only a few letters. */
  function isSqueezed(node) {
    return [...node.data.matchAll(/[^\s\-–/…?]+/g)].some(({ 0: word, index }) => {
      const rows = new Set(boxesOf(node, index, index + word.length).map(({ top }) => Math.round(top))).size;
      return rows > 1 && word.length / rows < 6;
    });
  }

  const layers = new Map();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const parent = node.parentElement;
    const isShown = parent.checkVisibility({ opacityProperty: true, visibilityProperty: true });
    if (!node.data.trim() || !isShown || parent.closest(UNSEEN)) continue;
    const lines = linesOf(node);
    if (lines.length > 1 && isSqueezed(node)) note("squeezed", node);
    // What floats may cover the rest, as it has a ground of its own.
    const layer = ancestors(parent).find((element) => floats(styleOf(element)));
    if (!layers.has(layer)) layers.set(layer, []);
    layers.get(layer).push(...inSight(node, lines).map((line) => ({ ...line, node })));
  }

  for (const lines of layers.values()) {
    lines.sort((one, other) => one.top - other.top);
    lines.forEach((one, place) => {
      for (let next = place + 1; lines[next]?.top < one.bottom - SLACK; next += 1) {
        const other = lines[next];
        const shared = Math.min(one.right, other.right) - Math.max(one.left, other.left);
        if (shared > SLACK && one.node !== other.node) note("overlap", one.node, `with ${said(other.node)}`);
      }
    });
  }

  const { scrollWidth, clientWidth } = document.documentElement;
  if (scrollWidth > clientWidth + SLACK) faults.add("off the page: it scrolls sideways");
  return [...faults];
}
