// Holds the file, and joins the parts of the workbench to the library, which makes every decision.

import { Access } from "./access.js";
import { Changes } from "./changes.js";
import { CrawlerPicker, Tabs } from "./controls.js";
import { button, counted, Parts, redraw, uniqueId } from "./dom.js";
import { Drafts } from "./drafts.js";
import { Editor } from "./editor.js";
import { Findings } from "./findings.js";
import { ListTest } from "./list-test.js";
import { Loader } from "./loader.js";
import { isMeant, notice, Status } from "./messages.js";
import { PageTest } from "./page-test.js";
import { Reviews } from "./reviews.js";
import { saveFile } from "./saving.js";
import { textOf } from "./source.js";
import { Starter } from "./starter.js";
import { listenToTyping } from "./typing.js";
import { UndoHistory } from "./undo.js";

/**
 * @typedef {import("./undo.js").Draft} Draft
 * @typedef {import("./messages.js").Message} Message
 * @typedef {{action: string} & Record<string, unknown>} Request
 * @typedef {object} State
 * @property {Draft} file
 * @property {string} crawlers
 * @property {string} [url]
 * @property {import("./list-source.js").List} [list]
 * @property {string} [urls] One URL or several, in place of `url` and `list`.
 * @property {string} [tab]
 * @property {string} [tested] Which of the tabs "page" and "list" was in view last.
 * @property {number} [editedAt]
 * @property {Draft[]} [past]
 * @property {Draft[]} [future]
 * @typedef {object} Host A page or a notebook.
 * @property {(request: string, isSlow: boolean) => Promise<string>} ask
 * @property {(state: State) => void} [keep]
 */

// A busy kernel must not keep the user from their own text for longer than this.
const PATIENCE_MS = 2000;

export class Workbench {
  #revealsDecider = true;
  #tested = "page";
  /** Of several views, the one that was edited last has the text that a new view starts from. */
  #editedAt;

  /**
   * @param {HTMLElement} parent
   * @param {State} state
   * @param {Host} host
   */
  constructor(parent, state, host) {
    const parts = new Parts(/** @type {HTMLElement} */ (parent.querySelector(".rf-workbench")));
    const area = /** @type {HTMLTextAreaElement} */ (parts.get("text"));
    this.parts = parts;
    this.host = host;
    this.history = new UndoHistory(state.file);
    this.#editedAt = state.editedAt ?? 0;
    this.editor = new Editor(area, parts.get("lines"), (finding) => this.fix(finding));
    this.status = new Status(parts.get("edit-status"), (offer) => this.accept(offer));
    this.tabs = new Tabs(parts, (name) => {
      this.status.clear();
      this.showTab(name);
    });
    this.crawlers = new CrawlerPicker(parts.get("crawlers"), () => this.test());
    this.reviews = new Reviews(this, (reply, tab) => this.#showReview(reply, tab));
    this.loader = new Loader(this);
    this.starter = new Starter(this);
    this.drafts = new Drafts(this);
    this.pageTest = new PageTest(this);
    this.listTest = new ListTest(this);
    this.access = new Access(this);
    this.findings = new Findings(this);
    this.changes = new Changes(this);
    listenToTyping(this, area);
    this.#listenToControls();
    this.#resume(state);
  }

  get file() {
    return this.history.present;
  }

  /** An empty text allows everything, but that is no verdict unless it is some file's. */
  get hasFile() {
    const { source, site, exists } = this.file;
    return Boolean(source.trim() || site || exists);
  }

  /** @param {State} state */
  #resume({ urls = "", past = [], future = [], ...state }) {
    const isList = urls.trim().includes("\n");
    Object.assign(this.history, { past, future });
    this.pageTest.url = state.url ?? (isList || urls.trim() === "/" ? "" : urls);
    this.listTest.source.list = state.list ?? { text: isList ? urls : "" };
    this.crawlers.value = state.crawlers;
    this.#tested = state.tested ?? "page";
    this.showTab(state.tab ?? (isList ? "list" : "page"));
  }

  #listenToControls() {
    const { parts } = this;
    parts.onClick({
      undo: () => this.travel(true),
      redo: () => this.travel(false),
      "forget-site": () => this.accept({ label: "", action: "any-site" }),
      copy: () => saveFile(this, "Copy"),
      download: () => saveFile(this, "Download"),
    });
    parts.get("names").id = uniqueId();
    for (const input of parts.root.querySelectorAll("[data-suggests]")) {
      input.setAttribute("list", parts.get("names").id);
    }
    for (const close of parts.root.querySelectorAll("[data-closes]")) {
      close.addEventListener("click", () => close.closest("dialog")?.close());
    }
  }

  /**
   * @param {import("./messages.js").Offer} offer
   * @returns {unknown}
   */
  accept({ action, value = "" }) {
    if (typeof action === "function") return action();
    const actions = {
      "any-site": () => this.change({ ...this.file, site: null, exists: true }),
      "as-list": () => this.listTest.add(this.pageTest.url),
      "open-list": () => this.listTest.source.choose(),
      "open-site": () => this.edit({ edit: "open-site" }),
      compare: () => this.starter.compare(),
      download: () => saveFile(this, "Download"),
      fetch: () => this.loader.fetch(value),
      start: () => this.starter.open(),
      unblock: () => this.edit({ edit: "unblock", who: value }),
    };
    return actions[/** @type {keyof typeof actions} */ (action)]();
  }

  /**
   * @param {Message} message
   * @param {...import("./dom.js").Child} controls
   */
  notice(message, ...controls) {
    return notice(message, (offer) => this.accept(offer), ...controls);
  }

  /** @param {number} line */
  lineLink(line) {
    return button(`Line ${line}`, () => this.editor.goTo(line), "rf-link");
  }

  /**
   * @param {Draft} file
   * @param {string} [kind] A kind of keystroke, or "replace" if little of the last text is left.
   */
  change(file, kind = "") {
    const isReplaced = kind === "replace";
    if (isReplaced) {
      this.drafts.update(this.file);
      this.drafts.putAside();
    }
    this.#revealsDecider ||= isReplaced;
    this.history.push(file, isReplaced ? "" : kind);
    this.loader.textChanged();
    this.#fileChanged();
  }

  /** @param {boolean} isBack */
  travel(isBack) {
    const before = this.file;
    if (isBack) this.history.undo();
    else this.history.redo();
    if (before.start !== this.file.start || before.site !== this.file.site) {
      this.drafts.putAside();
      this.loader.leaveSite();
    }
    this.#fileChanged();
  }

  #fileChanged() {
    this.#editedAt = Date.now();
    this.drafts.update(this.file);
    // What was said of the last text need not hold for this one.
    this.status.clear();
    this.#refresh();
  }

  /** The URLs or the crawlers have changed. */
  test() {
    this.#revealsDecider = true;
    this.status.clear();
    this.#refresh();
  }

  /** @param {string} name */
  showTab(name) {
    this.tabs.show(name);
    if (name === "page" || name === "list") {
      this.#revealsDecider ||= name !== this.#tested;
      this.#tested = name;
      this.tabs.panel(name).querySelector(".rf-fields")?.append(this.crawlers.place);
    }
    this.#refresh();
  }

  question() {
    return {
      file: this.file,
      url: this.pageTest.url,
      list: this.listTest.source.list,
      view: this.listTest.view,
      crawlers: this.crawlers.value,
      tab: this.tabs.current,
      tested: this.#tested,
      editedAt: this.#editedAt,
    };
  }

  #refresh() {
    const { parts, history } = this;
    const question = this.question();
    // The library is asked first, so that it works while the browser draws.
    this.reviews.request();
    const { source, site, start, startName } = this.file;
    const hasBegun = this.hasFile || history.past.length > 0 || history.future.length > 0;
    parts.root.dataset.stage = hasBegun ? "work" : "welcome";
    // That button is only on the first screen, and the focus must not go with it.
    if (hasBegun && document.activeElement === parts.get("example")) parts.get("text").focus();
    this.editor.show(textOf(source));
    parts.get("site").textContent =
      site?.replace(/^https:\/\/|\/robots\.txt$/g, "") ?? "robots.txt";
    parts.get("standing").textContent = this.#standing();
    parts.get("start-name").textContent = startName;
    parts.get("forget-site").hidden = !site;
    parts.enable({
      undo: history.past.length > 0,
      redo: history.future.length > 0,
      revert: source !== start,
      restart: source !== start,
    });
    this.host.keep?.({ ...question, past: history.past, future: history.future });
  }

  #standing() {
    const { source, site, start, startName, isOnlyHere, isLive } = this.file;
    if (source !== start || isOnlyHere) return "Your draft.";
    if (isLive) return source ? "As on the site." : "The site has no rules.";
    if (site) return "A saved copy.";
    return this.hasFile ? `From ${startName}.` : "";
  }

  /**
   * @param {Request} request
   * @returns {Promise<any>}
   */
  async ask(request) {
    try {
      return JSON.parse(await this.host.ask(JSON.stringify(request), request.action === "fetch"));
    } catch (error) {
      const failure = { text: /** @type {Error} */ (error).message, tone: "mixed" };
      return { failure, isCutOff: true };
    }
  }

  /**
   * Gives an empty reply if Python takes too long.
   * @param {Request} request
   */
  askBriefly(request) {
    const giveUp = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, {}));
    return Promise.race([this.ask(request), giveUp]);
  }

  /**
   * @param {Record<string, any>} reply
   * @param {string} tab The one that was in view when the review was asked for.
   */
  #showReview(reply, tab) {
    const { parts, hasFile } = this;
    const trouble = reply.failure ?? (hasFile ? null : this.#noFile());
    const { findings = null, headline = null, changes, page, list, access } = trouble ? {} : reply;
    redraw(parts.get("trouble"), trouble, () => [trouble && this.notice(trouble)]);
    parts.root.toggleAttribute("data-has-trouble", Boolean(trouble));
    const deciders = (page ?? list)?.deciders ?? [];
    this.editor.mark(findings?.entries ?? [], deciders);
    if (this.#revealsDecider && deciders.length) this.editor.reveal(deciders[0].line);
    if (!this.reviews.isBusy) this.#revealsDecider = false;
    this.findings.show(findings, headline, tab === "problems");
    this.changes.show(changes ?? { tone: null }, tab === "changes");
    if (access) this.access.show(access);
    let said = "";
    if (tab === "page") said = this.pageTest.show(page ?? { messages: [] });
    if (tab === "list") said = this.listTest.show(list ?? {});
    if (findings) said += ` The file has ${counted(findings.count, "problem")}.`;
    const announcement = parts.get("announcement");
    if (announcement.textContent !== said) announcement.textContent = said;
  }

  /** @returns {Message} */
  #noFile() {
    if (this.loader.unread) {
      const advice = "If your browser can open its robots.txt, paste that into the editor.";
      return {
        text: "That site's rules are unknown, so there is no verdict.",
        tone: "plain",
        advice,
      };
    }
    const offers = [{ label: "Start a file", action: "start" }];
    return { text: "There is no file to test yet.", tone: "plain", offers };
  }

  /** @param {import("./editor.js").Finding} finding */
  fix({ index }) {
    // The findings on show may be those of an earlier text.
    if (this.reviews.isOf(this.file.source)) this.edit({ edit: "fix", index });
  }

  /**
   * Has the library edit the file. It asks the user first if that would do harm.
   * @param {{edit: string} & Record<string, unknown>} request
   * @returns {Promise<boolean>} Whether the file has changed.
   */
  async edit(request) {
    const { file, list, url } = this.question();
    const asked = { action: "edit", ...request, file, list, url };
    const { failure, source, message, warning, page } = await this.ask(asked);
    if (warning && !(await isMeant(this.parts, warning, "Do it"))) return false;
    if (this.file.source !== file.source) {
      const text = "The text has changed since, so that edit was not made.";
      this.status.show({ text, tone: "mixed" });
      return false;
    }
    if (page && this.pageTest.url === url) {
      this.pageTest.url = page;
      this.test();
    }
    const isChanged = !failure && source !== file.source;
    if (isChanged) {
      this.change({ ...this.file, source });
      message.offers = [...message.offers, { label: "Undo that", action: () => this.travel(true) }];
    }
    this.status.show(failure ?? message);
    return isChanged;
  }
}
