// Where the list comes from, which is a box or an export, and how its columns are read.

import { element, keyed, redraw, uniqueId } from "./dom.js";
import { base64Of, onFileChosen } from "./transfer.js";

/**
 * @typedef {"column" | "weight" | "sheet" | "encoding" | "decimal"} ListOption
 * @typedef {{text?: string, key?: string, name?: string} & Partial<Record<ListOption, string>>} List
 * @typedef {object} Choices
 * @property {string[]} [sheets]
 * @property {string} [sheet] The one that was read.
 * @property {string[]} [columns]
 * @property {string} [column]
 * @property {string} [weight]
 * @property {boolean} [hasNoUrls] The list could be read, so no encoding would help.
 */

// A notebook's connection takes no message over 10 MiB.
const PIECE_BYTES = 4 << 20;
// A text area is slow with a longer list, so that is held as an export is.
const LONGEST_TYPED_LIST = 50_000;
const ENCODINGS = [
  ["", "UTF-8"],
  ["cp1252", "Western European"],
  ["cp1250", "Central European"],
  ["cp1251", "Cyrillic"],
  ["shift_jis", "Japanese"],
  ["gb18030", "Chinese"],
];
const DECIMAL_MARKS = [
  ["", "Find out"],
  [".", "1,234.5"],
  [",", "1.234,5"],
];

export class ListSource {
  /** @type {List} */ #list = {};
  /** @type {string | undefined} The sheet whose columns are on offer. */ #sheet;
  #uploads = 0;

  /**
   * @param {import("./workbench.js").Workbench} bench
   * @param {() => void} changed
   */
  constructor(bench, changed) {
    const { parts } = bench;
    this.bench = bench;
    this.changed = changed;
    this.box = parts.field("urls");
    this.box.oninput = () => this.#set({ text: this.box.value });
    this.box.addEventListener("paste", (event) => {
      const pasted = event.clipboardData?.getData("text/plain") ?? "";
      if (pasted.length <= LONGEST_TYPED_LIST) return;
      event.preventDefault();
      const { value, selectionStart, selectionEnd } = this.box;
      const parts = [value.slice(0, selectionStart ?? 0), pasted, value.slice(selectionEnd ?? 0)];
      this.#takeText(parts.filter(Boolean).join("\n"));
    });
    parts.onClick({
      "open-list": () => this.choose(),
      "close-list": () => {
        this.#set({ text: this.#list.text });
        this.box.focus();
      },
    });
    onFileChosen(parts.field("list-picker"), (file) => this.#upload(file, file.name));
  }

  get list() {
    return this.#list;
  }

  /** What was typed stays while an export is open, and is back when that is closed. */
  set list(list) {
    const { parts } = this.bench;
    this.#list = list;
    if (this.box.value !== (list.text ?? "")) this.box.value = list.text ?? "";
    parts.get("export-name").textContent = list.name ?? "";
    parts.get("export").hidden = !list.key;
    parts.get("list-box").hidden = parts.get("open-list").hidden = Boolean(list.key);
    parts.get("list-hint").hidden = !this.isEmpty;
    parts.root.toggleAttribute("data-has-list", !this.isEmpty);
  }

  get isEmpty() {
    return !this.#list.key && !this.#list.text?.trim();
  }

  choose() {
    this.bench.parts.get("list-picker").click();
  }

  /** @param {string} lines */
  add(lines) {
    this.#takeText([this.#list.text?.trimEnd(), lines].filter(Boolean).join("\n"));
  }

  /** @param {string} text */
  #takeText(text) {
    if (text.length > LONGEST_TYPED_LIST) this.#upload(new Blob([text]), "the pasted list");
    else this.#set({ text });
  }

  /** @param {List} list */
  #set(list) {
    this.#uploads++;
    this.list = list;
    this.changed();
  }

  /**
   * @param {Blob} blob
   * @param {string} name
   */
  async #upload(blob, name) {
    const { status, parts } = this.bench;
    const number = ++this.#uploads;
    const key = uniqueId();
    const limit = parts.limit("max-export-bytes");
    if (blob.size > limit) {
      const advice = "Zip it, or leave out the columns that you do not need.";
      return status.show({ text: `${name} is over ${limit >> 20} MiB.`, tone: "mixed", advice });
    }
    status.show({ text: `Opening ${name}…`, tone: "plain" });
    for (let offset = 0; offset === 0 || offset < blob.size; offset += PIECE_BYTES) {
      const base64 = await base64Of(blob.slice(offset, offset + PIECE_BYTES)).catch(() => null);
      if (base64 === null)
        return status.show({ text: `${name} could not be read.`, tone: "mixed" });
      const { failure } = await this.bench.ask({ action: "upload", key, offset, base64 });
      if (number !== this.#uploads) return;
      if (failure) return status.show(failure);
    }
    const hadFocus = parts.get("list-box").parentElement?.contains(document.activeElement);
    this.#set({ text: this.#list.text, key, name });
    if (hadFocus) this.bench.tabs.panel("list").focus({ preventScroll: true });
  }

  /**
   * The rarer options show only once the list could not be read without them.
   * @param {Choices} choices
   * @param {boolean} hasFailed
   */
  showChoices(choices, hasFailed) {
    const { sheets = [], columns = [], column = "", weight = "none" } = choices;
    const { encoding, decimal, key } = this.#list;
    const sheet = choices.sheet || this.#list.sheet;
    const numbered = columns.map((name, index) => [String(index + 1), name]);
    const sheetNames = [...(sheet ? [] : [["", "Choose…"]]), ...sheets.map((name) => [name, name])];
    const unchosen = column ? [] : [["", "Choose…"]];
    const weights = [["none", "None"], ...numbered.filter(([number]) => number !== column)];
    this.#sheet = sheet;
    const place = this.bench.parts.get("list-choices");
    redraw(place, [choices, hasFailed, sheet, encoding, decimal, key], () => [
      sheets.length > 1 && this.#select("Sheet", "sheet", sheetNames, sheet),
      columns.length > 1 && this.#select("URLs in", "column", [...unchosen, ...numbered], column),
      columns.length > 1 && this.#select("Clicks in", "weight", weights, weight),
      key && (hasFailed || encoding) && this.#select("Encoding", "encoding", ENCODINGS, encoding),
      weight !== "none" &&
        (hasFailed || decimal) &&
        this.#select("Numbers", "decimal", DECIMAL_MARKS, decimal),
    ]);
  }

  /**
   * @param {string} label
   * @param {ListOption} option
   * @param {string[][]} values Each with the words for it.
   * @param {string} [chosen]
   */
  #select(label, option, values, chosen = "") {
    const select = document.createElement("select");
    select.append(...values.map(([value, words]) => new Option(words, value)));
    select.value = chosen;
    select.onchange = () => {
      // Another sheet has other columns.
      const reset = option === "sheet" ? { column: "", weight: "" } : { sheet: this.#sheet };
      this.#set({ ...this.#list, ...reset, [option]: select.value });
    };
    return element("label", "rf-field", element("span", "", label), keyed(select, option));
  }
}
