// Builds elements. All outside text enters the page through here, and so stays text.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @param {string} tag
 * @param {string} className
 * @param {...Child} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...present(children));
  return made;
}

/** @param {Child[]} children */
function present(children) {
  return /** @type {(Node | string)[]} */ (children.filter(Boolean));
}

/**
 * @param {string} label
 * @param {() => unknown} action
 * @param {string} className
 */
export function button(label, action, className = "") {
  const made = Object.assign(element("button", className, label), { onclick: action });
  made.setAttribute("type", "button");
  return keyed(made, label);
}

/**
 * @param {string} label
 * @param {...Child} children
 */
export function fold(label, ...children) {
  const summary = keyed(element("summary", "", label), label);
  return element("details", "rf-fold", summary, ...children);
}

/**
 * The key tells `redraw` which new element stands for an old one.
 * @param {HTMLElement} made
 * @param {string} key
 */
export function keyed(made, key) {
  made.dataset.key = key;
  return made;
}

/** @type {WeakMap<HTMLElement, string>} */
const drawnFrom = new WeakMap();

/**
 * Draws the data unless it is on show already. The focus stays, and so do open folds.
 * @param {HTMLElement} place
 * @param {unknown} data
 * @param {() => Child[]} build
 */
export function redraw(place, data, build) {
  const json = JSON.stringify(data) ?? "";
  if (drawnFrom.get(place) === json) return;
  drawnFrom.set(place, json);
  const before = byKey(place);
  const focused = document.activeElement;
  const hadFocus = place.contains(focused);
  place.replaceChildren(...present(build()));
  for (const [key, now] of byKey(place)) {
    const old = before.get(key);
    if (old?.matches("[open] > summary")) now.parentElement?.setAttribute("open", "");
    if (old === focused) now.focus({ preventScroll: true });
  }
  if (hadFocus && !place.contains(document.activeElement)) {
    /** @type {HTMLElement | null} */ (place.closest("[tabindex]"))?.focus({ preventScroll: true });
  }
}

/**
 * Elements with the same key are told apart by their order.
 * @param {HTMLElement} place
 */
function byKey(place) {
  /** @type {Map<string, HTMLElement>} */
  const found = new Map();
  const counts = new Map();
  for (const one of place.querySelectorAll("[data-key]")) {
    const key = one.getAttribute("data-key");
    counts.set(key, (counts.get(key) ?? 0) + 1);
    found.set(`${counts.get(key)} ${key}`, /** @type {HTMLElement} */ (one));
  }
  return found;
}

/** The named parts of one workbench. A notebook may show several, so they have no ids. */
export class Parts {
  /** @param {HTMLElement} root */
  constructor(root) {
    this.root = root;
  }

  /** @param {string} name */
  get(name) {
    return /** @type {HTMLElement} */ (this.root.querySelector(`[data-part="${name}"]`));
  }

  /** @param {string} name */
  field(name) {
    return /** @type {HTMLInputElement} */ (this.get(name));
  }

  /** @param {string} name */
  dialog(name) {
    return /** @type {HTMLDialogElement} */ (this.get(name));
  }

  /** @param {string} name */
  limit(name) {
    return Number(this.root.getAttribute(`data-${name}`));
  }

  /** @param {Record<string, () => unknown>} actions */
  onClick(actions) {
    for (const [name, action] of Object.entries(actions)) {
      const part = this.get(name);
      part.onclick = () => void (part.ariaDisabled !== "true" && action());
    }
  }

  /**
   * Such a button keeps the focus, which a disabled one would lose.
   * @param {Record<string, boolean>} states
   */
  enable(states) {
    for (const [name, isOn] of Object.entries(states)) this.get(name).ariaDisabled = String(!isOn);
  }
}

export function uniqueId() {
  return `rf-${Math.random().toString(36).slice(2)}`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
