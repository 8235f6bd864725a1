// Redraws in place. A control that stays is the same element, so it loses no key, click or focus.

// A form's `id` is its control of that name.
const keyOf = (node) => node.getAttribute?.("id") || node.querySelector?.("[id]")?.getAttribute("id") || "";
const isSame = (one, other) => one?.nodeName === other.nodeName && keyOf(one) === keyOf(other);

/** Makes `old` look like `fresh`, which is used up. What was typed or ticked in it stays. */
export function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element)) return void (old.nodeValue = fresh.nodeValue);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);

  const keyed = new Map([...old.children].filter(keyOf).map((child) => [keyOf(child), child]));
  const children = [...fresh.childNodes];
  const staying = new Set(children.map(keyOf));
  for (const [key, child] of keyed) if (!staying.has(key)) child.remove();
  let next = old.firstChild;
  const removeUpTo = (node) => {
    while (next && next !== node) {
      const gone = next;
      next = gone.nextSibling;
      gone.remove();
    }
  };
  for (const child of children) {
    const match = keyOf(child) ? keyed.get(keyOf(child)) : next;
    if (match?.parentNode === old && isSame(match, child)) {
      removeUpTo(match);
      patch(match, child);
      next = match.nextSibling;
    } else old.insertBefore(child, next);
  }
  removeUpTo(null);
}
