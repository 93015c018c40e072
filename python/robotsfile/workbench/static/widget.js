// The workbench as a notebook shows it, through anywidget.

import { Workbench } from "./workbench.js";

/**
 * @typedef {{id: number, reply: string}} Answer
 * @typedef {object} Model
 * @property {(name: string) => string} get
 * @property {(message: object) => void} send
 * @property {(event: string, listener: (answer: Answer) => void) => void} on
 */

const CUT_OFF =
  "The kernel is gone, so nothing is checked. Copy or download your text before you run the cell again.";

export default {
  /** @param {{model: Model, el: HTMLElement}} view */
  render({ model, el }) {
    /** @type {Map<number, (reply: string) => void>} */
    const waiting = new Map();
    model.on("msg:custom", ({ id, reply }) => {
      waiting.get(id)?.(reply);
      waiting.delete(id);
    });
    el.innerHTML = model.get("_markup");
    // A notebook takes keys for itself, such as Enter. Only Save is let through, and Escape unless
    // it is to close a dialog.
    el.addEventListener("keydown", (event) => {
      const isSave = (event.ctrlKey || event.metaKey) && event.key === "s";
      const isEscape = event.key === "Escape" && !el.querySelector("dialog[open]");
      if (!isSave && !isEscape) event.stopPropagation();
    });
    new Workbench(el, JSON.parse(model.get("_state")), {
      ask: (request, isSlow) =>
        new Promise((resolve, reject) => {
          // Every view of the widget gets every answer.
          const id = Math.random();
          waiting.set(id, resolve);
          try {
            model.send({ id, request, isSlow });
          } catch {
            reject(new Error(CUT_OFF));
          }
        }),
    });
  },
};
