// The tab that shows who may crawl, and blocks or allows them.

import { CrawlerPicker, holdsOneAddress, movesOnWithEnter } from "./controls.js";
import { button, element, fold, keyed, redraw } from "./dom.js";

/**
 * @typedef {object} Standing
 * @property {string} who
 * @property {string} label
 * @property {string} status
 * @property {import("./messages.js").Tone} tone
 * @property {boolean} isOn Whether any of them may crawl.
 * @property {boolean} isPartly
 * @typedef {Standing & {hint: string, fold: string, crawlers: Standing[]}} GroupStanding
 */

export class Access {
  /** @type {{who: string, result: import("./undo.js").Draft} | null} */ #lastSwitch = null;
  /** The button that Enter leads to. */
  #verb = "block";

  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    const { parts } = bench;
    this.bench = bench;
    this.whom = new CrawlerPicker(parts.get("whom"));
    this.reach = parts.field("reach");
    this.path = parts.field("path");
    holdsOneAddress(this.path);
    // These fields are in no form, so that Enter cannot choose between Block and Allow.
    movesOnWithEnter(this.whom.name, () => (this.path.hidden ? parts.get(this.#verb) : this.path));
    movesOnWithEnter(this.path, () => parts.get(this.#verb));
    parts.get("rule").oninput = () => {
      this.path.hidden = this.reach.value === "site";
      bench.status.clear();
    };
    parts.onClick({ block: () => this.#apply("block"), allow: () => this.#apply("allow") });
  }

  /**
   * Fills the fields in for a page, and leaves the last word to the user.
   * @param {string} url
   * @param {string} verb
   */
  prepare(url, verb) {
    this.bench.showTab("access");
    // Whoever tests for one search engine mostly means the rules that all crawlers share.
    const { value, select } = this.bench.crawlers;
    this.whom.value = select.value && !this.whom.lists(value) ? "everyone" : value;
    this.reach.value = "exact";
    this.path.hidden = false;
    this.path.value = url;
    this.#verb = verb;
    this.bench.parts.get(verb).focus();
  }

  /** @param {string} edit */
  #apply(edit) {
    const path = this.reach.value === "site" ? "/" : this.path.value;
    this.bench.edit({ edit, who: this.whom.value, path, isExact: this.reach.value === "exact" });
  }

  /** @param {GroupStanding[]} groups */
  show(groups) {
    redraw(this.bench.parts.get("access"), groups, () => groups.map((group) => this.#group(group)));
  }

  /** @param {GroupStanding} group */
  #group(group) {
    const crawlers = group.crawlers.map((one) => this.#row(one));
    const letIn = () => this.bench.edit({ edit: "unblock", who: group.who });
    const more = fold(group.fold, ...crawlers);
    keyed(/** @type {HTMLElement} */ (more.firstElementChild), `members ${group.who}`);
    const all =
      group.isPartly && keyed(button("Let them all in", letIn, "rf-link"), `all ${group.who}`);
    return element(
      "div",
      "rf-group",
      this.#row(group, group.hint),
      element("div", "rf-row rf-actions", all, more),
    );
  }

  /**
   * @param {Standing} standing
   * @param {string} [hint]
   */
  #row(standing, hint) {
    const { who, label, status, tone, isOn, isPartly } = standing;
    const toggle = button("", () => this.#flip(standing), isPartly ? "rf-partly" : "");
    Object.assign(toggle, { role: "switch", ariaChecked: isOn, ariaLabel: `${label} may crawl` });
    toggle.setAttribute("aria-description", status);
    const about = element(
      "div",
      "rf-grow",
      element("b", "", label),
      " ",
      hint && element("small", "", hint),
      element("span", `rf-state rf-${tone}`, status),
    );
    return element("div", "rf-standing", about, keyed(toggle, `switch ${who}`));
  }

  /** @param {Standing} standing */
  async #flip({ who, isOn }) {
    const { bench } = this;
    const last = this.#lastSwitch;
    this.#lastSwitch = null;
    // Undo also brings back the rules that the block took the place of, such as an Allow.
    if (last?.who === who && last.result === bench.file) return bench.travel(true);
    if (await bench.edit({ edit: isOn ? "block" : "switch-on", who, path: "/" })) {
      this.#lastSwitch = { who, result: bench.file };
    }
  }
}
