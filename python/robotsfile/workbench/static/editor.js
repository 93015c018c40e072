// Draws line numbers, colours and marks over a text area. Only the lines in view are drawn.

import { element } from "./dom.js";
import { SYMBOLS } from "./messages.js";

/**
 * @typedef {import("./messages.js").Tone} Tone
 * @typedef {{line: number, tone: Tone, message: string}} Decider
 * @typedef {object} Finding
 * @property {number} index
 * @property {number | null} line
 * @property {[number, number]} columns
 * @property {Tone} tone
 * @property {string} text
 * @property {string | null} fix
 * @property {boolean} isSafe
 * @property {import("./messages.js").Message} [message] Only if it is in the list of problems.
 */

const LINE_HEIGHT = 22;
const PADDING = 8;
const GRAVEST_FIRST = ["bad", "mixed", "plain", "good"];

export class Editor {
  /** @type {Map<number | null, Finding>} */ #findings = new Map();
  /** @type {Map<number, Decider>} */ #deciders = new Map();
  #lines = [""];

  /**
   * @param {HTMLTextAreaElement} area
   * @param {HTMLElement} layer
   * @param {(finding: Finding) => void} fix
   */
  constructor(area, layer, fix) {
    this.area = area;
    this.layer = layer;
    this.fix = fix;
    area.addEventListener("scroll", () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(area);
  }

  /**
   * Shows the text, with the caret at the end of what has changed.
   * @param {string} text
   */
  show(text) {
    const before = this.area.value;
    if (before !== text) {
      const longest = Math.min(before.length, text.length);
      let [head, tail] = [0, 0];
      while (head < longest && before[head] === text[head]) head++;
      while (tail < longest - head && before.at(-1 - tail) === text.at(-1 - tail)) tail++;
      const { scrollTop } = this.area;
      const caret = head ? text.length - tail : 0;
      this.area.value = text;
      this.area.setSelectionRange(caret, caret);
      this.area.scrollTop = scrollTop;
      this.reveal(this.caretLine());
    }
    this.#lines = text.split("\n");
    this.#draw();
  }

  /**
   * @param {Finding[]} findings
   * @param {Decider[]} deciders
   */
  mark(findings, deciders) {
    const gravity = (/** @type {Finding} */ { tone }) => GRAVEST_FIRST.indexOf(tone);
    const gravestLast = findings.toSorted((a, b) => gravity(b) - gravity(a));
    this.#findings = new Map(gravestLast.map((finding) => [finding.line, finding]));
    this.#deciders = new Map(deciders.map((decider) => [decider.line, decider]));
    this.#draw();
  }

  caretLine() {
    return this.area.value.slice(0, this.area.selectionStart).split("\n").length;
  }

  /** @param {number} line */
  reveal(line) {
    const { scrollTop, clientHeight } = this.area;
    const top = (line - 1) * LINE_HEIGHT;
    if (top < scrollTop || top + 2 * LINE_HEIGHT > scrollTop + clientHeight) {
      this.area.scrollTop = top - clientHeight / 2;
    }
  }

  /** @param {number} line */
  goTo(line) {
    const start = this.#lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    this.area.setSelectionRange(start, start);
    this.area.focus();
    this.reveal(line);
  }

  #draw() {
    const { scrollTop, scrollLeft, clientWidth, clientHeight } = this.area;
    const first = Math.max(0, Math.floor(scrollTop / LINE_HEIGHT) - 1);
    const inView = this.#lines.slice(first, first + clientHeight / LINE_HEIGHT + 3);
    const size = `width: ${clientWidth}px; height: ${clientHeight}px`;
    this.layer.style.cssText = `${size}; --scrolled: ${scrollLeft}px`;
    this.layer.replaceChildren(
      ...inView.map((text, offset) => {
        const row = this.#row(first + offset + 1, text);
        row.style.top = `${PADDING + (first + offset) * LINE_HEIGHT - scrollTop}px`;
        return row;
      }),
    );
  }

  /**
   * @param {number} number
   * @param {string} text
   */
  #row(number, text) {
    const [finding, decider] = [this.#findings.get(number), this.#deciders.get(number)];
    const code = element("div", "rf-row-text", element("span", "", ...coloured(text, finding)));
    if (decider) code.append(element("span", "rf-remark rf-first", `← ${decider.message}`));
    if (finding) code.append(element("span", `rf-remark rf-${finding.tone}`, finding.text));
    if (finding?.fix) {
      // The list of findings has the same button for the keyboard.
      const button = Object.assign(element("button", "", "Fix"), { tabIndex: -1 });
      button.title = finding.fix;
      button.onclick = () => {
        this.area.focus({ preventScroll: true });
        this.fix(finding);
      };
      code.append(button);
    }
    const symbol = finding
      ? element("b", `rf-${finding.tone}`, SYMBOLS[finding.tone])
      : element("b", "", decider ? "▶" : "");
    return element(
      "div",
      decider ? `rf-line rf-decides rf-${decider.tone}` : "rf-line",
      element("div", "rf-gutter", symbol, String(number)),
      element("div", "rf-window", code),
    );
  }
}

/**
 * @param {string} text
 * @param {Finding} [finding]
 */
function coloured(text, finding) {
  const comment = text.includes("#") ? text.indexOf("#") : text.length;
  const key = text.slice(0, comment).indexOf(":") + 1;
  // Columns count characters from 1, and a string counts UTF-16 units from 0.
  const offset = (/** @type {number} */ column) => [...text].slice(0, column - 1).join("").length;
  const [from, to] = finding ? finding.columns.map(offset) : [0, 0];
  const cuts = [...new Set([0, key, comment, from, to, text.length])].sort((a, b) => a - b);
  return cuts.slice(0, -1).map((start, index) => {
    let kind = "";
    if (start < key) kind = "rf-key";
    else if (start >= comment) kind = "rf-comment";
    const flaw = start >= from && start < to ? ` rf-flawed rf-${finding?.tone}` : "";
    return element("span", kind + flaw, text.slice(start, cuts[index + 1]));
  });
}
