// The tab that shows what the user's edits change.

import { element, fold, redraw } from "./dom.js";
import { TONE_WORDS } from "./messages.js";

/**
 * @typedef {object} ChangesResult
 * @property {import("./messages.js").Tone | null} tone None if nothing has changed.
 * @property {import("./messages.js").Message[]} [messages]
 * @property {string} [tables] HTML from the library, which escapes all outside text.
 * @property {string[]} [lines]
 */

export class Changes {
  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    bench.parts.onClick({
      revert: () => bench.change({ ...bench.file, source: bench.file.start }, "replace"),
      restart: () => {
        const { source, site } = bench.file;
        const startName = "the version that you chose";
        bench.change({ source, site, start: source, startName, isOnlyHere: true });
      },
    });
  }

  /**
   * @param {ChangesResult} result
   * @param {boolean} isShown
   */
  show(result, isShown) {
    const { tone, messages = [], tables, lines } = result;
    const mark = this.bench.parts.get("changes-mark");
    mark.className = tone ? `rf-dot rf-${tone}` : "";
    mark.replaceChildren(tone ? element("span", "rf-unseen", TONE_WORDS[tone]) : "");
    if (!isShown) return;
    redraw(this.bench.parts.get("changes"), result, () => [
      ...messages.map((message) => this.bench.notice(message)),
      tables &&
        fold("Rule by rule", Object.assign(element("div", "rf-tables"), { innerHTML: tables })),
      lines && element("h3", "", "In the text"),
      lines && element("div", "rf-patch", ...lines.map(changedLine)),
    ]);
  }
}

/**
 * @param {string} line
 * @param {number} index
 */
function changedLine(line, index) {
  if (line.startsWith("@")) return index > 0 && element("hr", "");
  return element({ "+": "ins", "-": "del" }[line[0]] ?? "div", "", `${line[0]} ${line.slice(1)}`);
}
