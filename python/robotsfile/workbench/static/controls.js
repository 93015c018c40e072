// Controls that several tabs have.

import { uniqueId } from "./dom.js";

/** A choice among groups of crawlers, with a box for any other name. */
export class CrawlerPicker {
  /**
   * @param {HTMLElement} place
   * @param {() => void} [changed]
   */
  constructor(place, changed = () => {}) {
    this.place = place;
    this.select = /** @type {HTMLSelectElement} */ (place.querySelector("select"));
    this.name = /** @type {HTMLInputElement} */ (place.querySelector("input"));
    this.select.onchange = () => {
      this.name.hidden = Boolean(this.select.value);
      if (!this.name.hidden) this.name.focus();
      changed();
    };
    this.name.oninput = changed;
  }

  /** @param {string} value */
  lists(value) {
    return [...this.select.options].some((option) => option.value === value);
  }

  get value() {
    return this.select.value || this.name.value;
  }

  set value(value) {
    const isListed = this.lists(value);
    this.select.value = isListed ? value : "";
    this.name.value = isListed ? "" : value;
    this.name.hidden = Boolean(this.select.value);
  }
}

/**
 * A new address replaces the one in the box. Joined to it, it would get a verdict of its own.
 * @param {HTMLInputElement} input
 */
export function holdsOneAddress(input) {
  input.addEventListener("focus", () => input.select());
  input.addEventListener("paste", (event) => {
    const isAddress = /^\s*https?:\/\//i.test(event.clipboardData?.getData("text/plain") ?? "");
    // An address may be the value of a parameter.
    if (isAddress && input.value[(input.selectionStart ?? 0) - 1] !== "=") input.select();
  });
}

/**
 * Enter in the box moves on to the next control, and leaves it to the user to press a button.
 * @param {HTMLInputElement} input
 * @param {() => HTMLElement} next
 */
export function movesOnWithEnter(input, next) {
  input.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    const control = next();
    control.addEventListener("keydown", ignoreHeldEnter);
    control.focus();
  });
}

/** @param {KeyboardEvent} event */
function ignoreHeldEnter(event) {
  if (event.key === "Enter" && event.repeat) event.preventDefault();
}

export class Tabs {
  current = "";

  /**
   * @param {import("./dom.js").Parts} parts
   * @param {(name: string) => void} chosen
   */
  constructor(parts, chosen) {
    this.root = parts.root;
    this.buttons = [...parts.get("tabs").querySelectorAll("button")];
    this.buttons.forEach((tab, index) => {
      const panel = this.panel(tab.value);
      [tab.id, panel.id] = [uniqueId(), uniqueId()];
      tab.setAttribute("aria-controls", panel.id);
      panel.setAttribute("aria-labelledby", tab.id);
      tab.onclick = () => chosen(tab.value);
      tab.onkeydown = (event) => {
        const place = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
        if (place === undefined) return;
        event.preventDefault();
        const next = this.buttons.at(place % this.buttons.length);
        next?.focus();
        next?.click();
      };
    });
  }

  /** @param {string} name */
  panel(name) {
    return /** @type {HTMLElement} */ (this.root.querySelector(`[data-panel="${name}"]`));
  }

  /** @param {string} name */
  show(name) {
    const hadFocus = this.current && this.panel(this.current).contains(document.activeElement);
    this.current = this.root.dataset.tab = name;
    for (const tab of this.buttons) {
      tab.ariaSelected = String(tab.value === name);
      tab.tabIndex = tab.value === name ? 0 : -1;
      this.panel(tab.value).hidden = tab.value !== name;
    }
    if (hadFocus) this.panel(name).focus({ preventScroll: true });
  }
}
