// Messages, the places that show them, and questions that need an answer.

import { button, counted, element, fold, redraw } from "./dom.js";

/**
 * @typedef {"good" | "bad" | "mixed" | "plain"} Tone Only harm to the site is bad.
 * @typedef {{label: string, action: string | (() => unknown), value?: string}} Offer
 * @typedef {object} Message
 * @property {string} text
 * @property {Tone} tone
 * @property {string} [advice]
 * @property {string[]} [details]
 * @property {Offer[]} [offers]
 * @property {number} [cautions] How many of the details the user would do well to read.
 * @property {boolean} [isLasting] It still holds when the text has changed.
 * @typedef {(offer: Offer) => unknown} Accept
 */

export const SYMBOLS = { bad: "✕", mixed: "!", plain: "i", good: "✓" };
export const TONE_WORDS = { bad: "Serious", mixed: "Warning", plain: "Note", good: "Fine" };

/** @param {Tone} tone */
export function symbol(tone) {
  const made = element("span", `rf-symbol rf-${tone}`, SYMBOLS[tone]);
  return Object.assign(made, { role: "img", ariaLabel: TONE_WORDS[tone] });
}

/**
 * @param {string[]} [details]
 * @param {number} [cautions]
 */
export function detailsFold(details, cautions = 0) {
  if (!details?.length) return null;
  const label = cautions ? `Details, and ${counted(cautions, "thing")} to know` : "Details";
  return fold(label, ...details.map((detail) => element("p", "", detail)));
}

/**
 * @param {Message} message
 * @param {Accept} accept
 * @param {...import("./dom.js").Child} controls
 */
export function notice(
  { text, tone, advice, details, cautions, offers = [] },
  accept,
  ...controls
) {
  const actions = [...offers.map((offer) => button(offer.label, () => accept(offer))), ...controls];
  const body = element(
    "div",
    "",
    element("p", "rf-message-text", text),
    advice && element("p", "", advice),
    element("div", "rf-row rf-actions", ...actions, detailsFold(details, cautions)),
  );
  return element("div", `rf-message rf-${tone}`, symbol(tone), body);
}

/** A place for one message at a time, which the user can close. */
export class Status {
  /** @type {Message | null} */ message = null;

  /**
   * @param {HTMLElement} place
   * @param {Accept} accept
   */
  constructor(place, accept) {
    this.place = place;
    this.accept = accept;
  }

  /** @param {Message | null} [message] */
  show(message = null) {
    if (!message && !this.message) return;
    this.message = message;
    // An offer acts on the text of its time, so even a message that reads the same is drawn anew.
    redraw(this.place, Math.random(), () => {
      if (!message) return [];
      const close = button("✕", () => this.clear(), "rf-icon rf-close");
      close.ariaLabel = "Close the message";
      const shown = notice(message, this.accept);
      shown.append(close);
      return [shown];
    });
  }

  clear() {
    this.show();
  }
}

/**
 * Asks before something harmful is done. Enter and Escape both say no.
 * @param {import("./dom.js").Parts} parts
 * @param {Message} warning
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function isMeant(parts, warning, verb) {
  const dialog = parts.dialog("question");
  if (dialog.open) return Promise.resolve(false);
  parts.get("question-title").textContent = "This can cost you search traffic";
  parts.get("question-text").replaceChildren(notice({ ...warning, details: [] }, () => {}));
  parts.get("yes").textContent = `${verb} anyway`;
  parts.onClick({ yes: () => dialog.close("yes") });
  dialog.returnValue = "";
  dialog.setAttribute("aria-description", `${warning.text} ${warning.advice}`);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes");
  });
}
