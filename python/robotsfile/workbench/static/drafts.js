// Keeps each text that the user has worked on, in the browser and in Python.

import { button, counted, element, uniqueId } from "./dom.js";
import { textOf } from "./source.js";

/**
 * @typedef {import("./undo.js").Draft} Draft
 * @typedef {{id: string, savedAt: number, file: Draft}} Saved
 */

// Each draft has a key of its own, so that no tab writes over another's.
const DRAFT_PREFIX = "robotsfile-draft:";
const SAVE_DELAY_MS = 400;

/**
 * Whether the text would be lost with this tab, unlike a file as it was fetched or opened.
 * @param {Draft} file
 */
export function isOwnWork({ source, start, isOnlyHere }) {
  return Boolean(source.trim()) && (source !== start || Boolean(isOnlyHere));
}

/** @returns {Saved[]} The latest comes first. */
function storedDrafts() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(DRAFT_PREFIX));
    return latestFirst(keys.flatMap((key) => parsedDraft(localStorage.getItem(key))));
  } catch {
    return [];
  }
}

/** @param {string | null} json */
function parsedDraft(json) {
  try {
    const saved = JSON.parse(json ?? "");
    return typeof saved.file.source === "string" ? [saved] : [];
  } catch {
    return [];
  }
}

/** @param {Saved[]} drafts */
function latestFirst(drafts) {
  return drafts.toSorted((a, b) => b.savedAt - a.savedAt);
}

export class Drafts {
  #id = uniqueId();
  /** @type {Draft | null} */ #unsaved = null;
  #timer = 0;
  #hasWarned = false;

  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.most = bench.parts.limit("most-drafts");
    bench.parts.onClick({ drafts: () => this.#open() });
    addEventListener("pagehide", () => this.#save());
    document.addEventListener("visibilitychange", () => this.#save());
    this.#all().then((all) => bench.parts.root.toggleAttribute("data-has-drafts", all.length > 0));
  }

  /**
   * The draft in hand now reads so.
   * @param {Draft} file
   */
  update(file) {
    if (!isOwnWork(file)) return;
    this.#unsaved = file;
    this.#timer ||= setTimeout(() => this.#save(), SAVE_DELAY_MS);
  }

  /** Leaves the draft in hand as it is. The next text is another draft. */
  putAside() {
    this.#save();
    this.#id = uniqueId();
  }

  #save() {
    const file = this.#unsaved;
    clearTimeout(this.#timer);
    [this.#unsaved, this.#timer] = [null, 0];
    if (!file) return;
    const others = storedDrafts().filter(({ id }) => id !== this.#id);
    // To look through the drafts must not push the oldest out.
    if (others.some((other) => other.file.source === file.source)) return;
    const draft = { id: this.#id, savedAt: Date.now(), file };
    this.bench.ask({ action: "keep-draft", draft });
    try {
      localStorage.setItem(DRAFT_PREFIX + draft.id, JSON.stringify(draft));
      for (const { id } of others.slice(this.most - 1)) localStorage.removeItem(DRAFT_PREFIX + id);
    } catch {
      this.#warnOnce();
    }
  }

  #warnOnce() {
    if (this.#hasWarned) return;
    this.#hasWarned = true;
    this.bench.loader.status.show({
      text: "This browser has no room for your draft.",
      tone: "mixed",
      advice: "It is kept only while Python runs, so download it before you stop.",
      isLasting: true,
    });
  }

  /** Each text once, and each draft as it was last saved. */
  async #all() {
    const { drafts = [] } = await this.bench.askBriefly({ action: "drafts" });
    const seen = new Set();
    const all = latestFirst([...storedDrafts(), ...drafts]).filter(({ id, file }) => {
      const isNew = !seen.has(id) && !seen.has(file.source);
      seen.add(id).add(file.source);
      return isNew;
    });
    return all.slice(0, this.most);
  }

  async #open() {
    this.#save();
    const items = (await this.#all()).map((draft) => this.#item(draft));
    const none = element("li", "rf-hint", "There are none yet. They are kept as you edit.");
    this.bench.parts.get("draft-items").replaceChildren(...(items.length ? items : [none]));
    this.bench.parts.dialog("draft-list").showModal();
  }

  /** @param {Saved} draft */
  #item({ file, savedAt }) {
    const dialog = this.bench.parts.dialog("draft-list");
    const lines = textOf(file.source).trimEnd().split("\n");
    const before = new Set(textOf(file.start).split("\n"));
    const own = lines.filter((line) => line.trim() && !before.has(line));
    const time = new Date(savedAt).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const name = file.site ?? `From ${file.startName}`;
    const open = button("Open", () => {
      dialog.close();
      this.bench.loader.replace(file);
    });
    const remove = button("Delete", () => {
      if (remove.textContent === "Delete") {
        remove.textContent = "Delete for good";
        return;
      }
      this.#forget(file.source);
      item.remove();
      dialog.querySelector("button")?.focus();
    });
    for (const control of [open, remove])
      control.setAttribute("aria-description", `${name}, ${time}`);
    const preview = (own.length ? own : lines).slice(-2).map((line) => line.slice(0, 120));
    const about = element(
      "div",
      "rf-grow",
      element("b", "", name),
      element("small", "", `${time}, ${counted(lines.length, "line")}`),
      element("code", "", preview.join("\n")),
    );
    const isInHand = file.source === this.bench.file.source;
    const controls = isInHand ? [element("small", "", "In the editor")] : [open, remove];
    const item = element("li", "rf-row", about, ...controls);
    return item;
  }

  /** @param {string} source */
  #forget(source) {
    this.bench.ask({ action: "forget-draft", source });
    for (const { id, file } of storedDrafts()) {
      if (file.source === source) localStorage.removeItem(DRAFT_PREFIX + id);
    }
  }
}
