// The tab that tests a list: its totals, its filter, and what can be done with its rows.

import { CrawlerPicker, movesOnWithEnter } from "./controls.js";
import { button, counted, element, redraw } from "./dom.js";
import { ListSource } from "./list-source.js";
import { Sheet } from "./sheet.js";
import { copied, download } from "./transfer.js";

/**
 * @typedef {{amount: string, label: string, trend: string, tone: string}} Stake
 * @typedef {object} ListSummary
 * @property {Record<string, number>} counts
 * @property {string} noun
 * @property {Stake | null} stake
 * @property {import("./sheet.js").RowWindow} window
 * @typedef {object} ListBasics
 * @property {import("./list-source.js").Choices} [choices]
 * @property {import("./messages.js").Message[]} [messages]
 * @property {import("./editor.js").Decider[]} [deciders]
 * @typedef {ListSummary & import("./sheet.js").Columns} Listing
 * @typedef {ListBasics & Partial<Listing>} ListResult
 */

const ROW_KINDS = {
  all: "All",
  blocked: "Blocked",
  allowed: "Allowed",
  unjudged: "No verdict",
  changed: "Changed",
};
// Without it, Excel reads a CSV file in an old encoding.
const EXCEL_MARK = "\ufeff";

export class ListTest {
  /** @type {{show: string, sort?: number, isDescending?: boolean}} */ #view = { show: "all" };
  #isFiltered = false;
  #countings = 0;

  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    const { parts } = bench;
    this.bench = bench;
    this.source = new ListSource(bench, () => this.#listChanged());
    this.whom = new CrawlerPicker(parts.get("learn-for"), () => bench.status.clear());
    movesOnWithEnter(this.whom.name, () => parts.get("learn"));
    this.sheet = new Sheet(parts.get("sheet"), parts.limit("window"), {
      rows: async (first) => {
        const reply = await this.#ask({ action: "rows", view: { ...this.view, first } });
        return reply.failure ? null : reply;
      },
      numbers: async (from, to) =>
        (await this.#ask({ action: "row-numbers", from, to })).numbers ?? [],
      sort: (sort, isDescending) => this.#look({ sort, isDescending }),
      goTo: (line) => bench.editor.goTo(line),
      selectionChanged: () => this.#showSelection(),
    });
    parts.get("filter").oninput = () => this.#look({});
    parts.onClick({
      "copy-list": () => this.#save(true),
      "download-list": () => this.#save(false),
      unselect: () => this.#unselect(),
      learn: () => this.#learn(),
    });
  }

  get view() {
    const filter = this.bench.parts.field("filter").value;
    return { ...this.#view, filter, first: this.sheet.wantedFirst };
  }

  /** @param {string} lines */
  add(lines) {
    this.bench.showTab("list");
    this.source.add(lines);
  }

  #listChanged() {
    this.bench.parts.field("filter").value = "";
    this.#view = { show: "all" };
    this.sheet.clearSelection();
    this.#look({});
  }

  /** @param {object} view */
  #look(view) {
    Object.assign(this.#view, view);
    this.sheet.toTop();
    this.bench.test();
  }

  /** @param {import("./workbench.js").Request} request */
  async #ask(request) {
    const reply = await this.bench.ask({ ...this.bench.question(), ...request });
    if (reply.failure) this.bench.status.show(reply.failure);
    return reply;
  }

  /**
   * @param {ListResult} result
   * @returns {string} What a screen reader is to say.
   */
  show(result) {
    const { parts } = this.bench;
    const { choices = {}, messages = [], deciders, window } = result;
    this.source.showChoices(choices, !deciders && "sheets" in choices && !choices.hasNoUrls);
    redraw(parts.get("list-messages"), messages, () =>
      messages.map((one) => this.bench.notice(one)),
    );
    parts.get("listing").hidden = !window;
    if (!window) return messages.map(({ text }) => text).join(" ");
    const listing = /** @type {Listing} */ (result);
    const { counts, noun, stake } = listing;
    this.#showTotals(counts, stake);
    const all = counted(counts.all, noun);
    const shown =
      window.count === counts.all ? all : `${window.count.toLocaleString("en")} of ${all}`;
    parts.get("shown").textContent = `${shown}. Select rows to block them.`;
    parts.enable({ "copy-list": window.count > 0, "download-list": window.count > 0 });
    this.sheet.show(listing, window);
    this.#isFiltered = window.count < counts.all;
    this.#showSelection();
    return `${shown}. ${counts.blocked} blocked. ${stake ? `${stake.amount} ${stake.label}` : ""}`;
  }

  /**
   * @param {Record<string, number>} counts
   * @param {Stake | null} stake
   */
  #showTotals(counts, stake) {
    const { parts } = this.bench;
    redraw(parts.get("stake"), stake, () => [
      stake &&
        element(
          "p",
          `rf-stake rf-${stake.tone}`,
          element("b", "", stake.amount),
          element("span", "", ` ${stake.label} `),
          element("small", "", stake.trend),
        ),
    ]);
    const { show } = this.#view;
    redraw(parts.get("counts"), [counts, show], () =>
      Object.entries(ROW_KINDS).map(([kind, label]) => {
        const isRare = kind === "unjudged" || kind === "changed";
        if (isRare && !counts[kind] && kind !== show) return null;
        const chip = button(label, () => this.#look({ show: kind }), "rf-chip");
        chip.append(" ", element("b", "", counts[kind].toLocaleString("en")));
        chip.ariaPressed = String(kind === show);
        return chip;
      }),
    );
  }

  /** Rules are written for all the selected rows, so it says if the filter hides some. */
  async #showSelection() {
    const { parts } = this.bench;
    const { size } = this.sheet.selected;
    parts.get("selection").hidden = !size;
    parts.get("list-foot").hidden = size > 0;
    const number = ++this.#countings;
    let shown = size;
    if (size && this.#isFiltered) {
      const rows = [...this.sheet.selected];
      shown = (await this.#ask({ action: "count-shown", rows })).count ?? size;
      if (number !== this.#countings) return;
    }
    let text = `${counted(size, "row")} selected`;
    if (shown < size)
      text += `, ${shown ? `only ${shown.toLocaleString("en")}` : "none"} of them shown`;
    if (parts.get("selected").textContent !== text) parts.get("selected").textContent = text;
  }

  #unselect() {
    this.sheet.clearSelection();
    this.sheet.grid.focus({ preventScroll: true });
  }

  async #learn() {
    const rows = [...this.sheet.selected];
    if (await this.bench.edit({ edit: "learn", who: this.whom.value, rows })) this.#unselect();
  }

  /** @param {boolean} isForClipboard */
  async #save(isForClipboard) {
    const { text, count } = await this.#ask({ action: "list-text", isForClipboard });
    if (text === undefined) return;
    /** @type {import("./messages.js").Message} */
    const done = {
      text: `${isForClipboard ? "Copied" : "Downloaded"} ${counted(count, "row")}.`,
      tone: "plain",
    };
    if (!isForClipboard)
      download(new Blob([EXCEL_MARK, text], { type: "text/csv" }), "verdicts.csv");
    this.bench.status.show(isForClipboard ? await copied(text, done) : done);
  }
}
