// The list of problems, and the line under the editor that sums the file up.

import { button, element, keyed, redraw } from "./dom.js";
import { symbol } from "./messages.js";

/**
 * @typedef {import("./editor.js").Finding} Finding
 * @typedef {import("./messages.js").Message} Message
 * @typedef {object} FindingsResult
 * @property {Finding[]} entries The worst comes first.
 * @property {Message[]} notes
 * @property {number} count
 * @property {import("./messages.js").Tone} tone
 */

export class Findings {
  /** @type {Finding[]} */ #entries = [];
  /** @type {Message | null} */ #headline = null;

  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    bench.parts.onClick({
      "fix-all": () => bench.edit({ edit: "fix-all" }),
      tidy: () => bench.edit({ edit: "tidy" }),
    });
    for (const type of ["keyup", "click", "focus"]) {
      bench.editor.area.addEventListener(type, () => this.#showFoot());
    }
  }

  /**
   * @param {FindingsResult | null} result None if the text could not be checked.
   * @param {Message | null} headline
   * @param {boolean} isListed
   */
  show(result, headline, isListed) {
    const { entries = [], notes = [], count = 0, tone = "plain" } = result ?? {};
    this.#entries = entries;
    this.#headline = headline;
    this.#showFoot();
    const mark = this.bench.parts.get("problems-mark");
    mark.className = count ? `rf-count rf-${tone}` : "";
    mark.textContent = count ? count.toLocaleString("en") : "";
    if (!isListed) return;
    this.bench.parts.get("fix-all").hidden = !entries.some(({ isSafe }) => isSafe);
    const listed = entries.filter(({ message }) => message);
    const harm = headline?.tone === "plain" ? null : headline;
    /** @type {Message} */
    const allIsWell = harm
      ? {
          text: "The lines are written correctly, so check that you mean what they say.",
          tone: "plain",
        }
      : { text: "We found no mistakes in the file.", tone: "good" };
    redraw(this.bench.parts.get("findings"), [listed, notes, tone, harm], () => [
      harm && this.bench.notice(harm),
      tone === "good" && this.bench.notice(allIsWell),
      ...listed.map((finding) => this.#item(finding)),
      ...notes.map((note) => this.bench.notice(note)),
    ]);
  }

  /** @param {Finding} finding */
  #item(finding) {
    const { line, fix, isSafe } = finding;
    const effect = isSafe ? "Changes nothing for crawlers" : "Changes what crawlers read";
    const apply =
      fix &&
      keyed(
        button(`Fix: ${fix}`, () => this.bench.fix(finding)),
        "fix",
      );
    const message = /** @type {Message} */ (finding.message);
    const item = this.bench.notice(message, apply, fix && element("small", "", effect));
    if (line) item.querySelector("p")?.prepend(this.bench.lineLink(line), " ");
    item.classList.add("rf-finding");
    return item;
  }

  /** The margin may have no room for a finding, so the one at the caret is spelled out here. */
  #showFoot() {
    const { editor, parts } = this.bench;
    const caretLine = document.activeElement === editor.area ? editor.caretLine() : 0;
    const finding = this.#entries.find(({ line }) => line === caretLine);
    const shown = finding ?? this.#headline;
    redraw(parts.get("foot"), [shown?.text, shown?.tone, finding], () => {
      if (!shown) return [];
      const text = finding ? `Line ${finding.line}: ${shown.text}` : shown.text;
      const offers = finding ? [] : (this.#headline?.offers ?? []);
      const explain = () => this.bench.showTab("problems");
      return [
        symbol(shown.tone),
        element("p", "rf-grow", text),
        ...offers.map((offer) => button(offer.label, () => this.bench.accept(offer))),
        finding?.fix
          ? Object.assign(
              button("Fix", () => this.bench.fix(finding)),
              { title: finding.fix },
            )
          : shown.tone !== "plain" && button("See why", explain),
      ];
    });
  }
}
