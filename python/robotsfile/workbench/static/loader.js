// Brings a file into the editor: a site's, one from the disk, a new one or the example.

import { holdsOneAddress } from "./controls.js";
import { isOwnWork } from "./drafts.js";
import { Status } from "./messages.js";
import { base64Of, onFileChosen } from "./transfer.js";

/**
 * @typedef {import("./undo.js").Draft} Draft
 * @typedef {import("./messages.js").Message} Message
 */

export const TEXT_IS_KEPT = "Your earlier text is kept under Drafts.";
const NOT_THAT_SITE = "What is shown below is for the text in the editor, and not for the site.";
const NO_FILE = { source: "", site: null, start: "", startName: "an empty file" };

export class Loader {
  #loads = 0;
  /** @type {Message | null} */ #failure = null;
  /**
   * The site whose file could not be fetched just now. A file that is pasted next is taken for its.
   * @type {{site: string, page: string} | null}
   */
  unread = null;

  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    const { parts } = bench;
    this.bench = bench;
    this.status = new Status(parts.get("fetch-status"), (offer) => bench.accept(offer));
    const address = parts.field("address");
    holdsOneAddress(address);
    address.oninput = () => this.status.message === this.#failure && this.status.clear();
    parts.get("fetch").onsubmit = (event) => {
      event.preventDefault();
      // A path names no site, so it is a page of the file in hand.
      if (/^\s*\/(?!\/)/.test(address.value) && bench.hasFile) this.#testPage(address.value.trim());
      else this.fetch(address.value);
    };
    parts.onClick({
      open: () => parts.get("picker").click(),
      example: () => this.#load({ action: "example" }),
    });
    onFileChosen(parts.field("picker"), (file) => this.#open(file));
  }

  /** What was said of the last text is mostly out of date now. */
  textChanged() {
    // Whoever goes on with their own text is not about to paste the site's.
    if (this.bench.file.source.trim()) this.unread = null;
    if (!this.status.message?.isLasting) this.status.clear();
  }

  /** @param {string} address */
  fetch(address) {
    this.bench.parts.field("address").value = address;
    return this.#load({ action: "fetch", address });
  }

  /** @param {File} file */
  async #open(file) {
    // One byte over the limit is enough for the library to refuse it.
    const part = file.slice(0, this.bench.parts.limit("max-bytes") + 1);
    const base64 = await base64Of(part).catch(() => null);
    if (base64 === null) this.#fail({ text: `${file.name} could not be read.`, tone: "mixed" });
    else await this.#load({ action: "open", name: file.name, base64 });
  }

  /** @param {Message} failure */
  #fail(failure) {
    this.#failure = failure;
    this.status.show(failure);
  }

  /**
   * Another site's file makes way, or its verdicts would pass for those of the new address.
   * @param {Message} failure
   * @param {{site: string, page: string}} unread
   * @param {Draft} before The file that was in hand when the fetch began.
   */
  #failToRead(failure, unread, before) {
    const { bench } = this;
    const { file } = bench;
    const lastPage = bench.pageTest.url;
    const mayBeItsFile = file.site ? file.site === unread.site : isOwnWork(file);
    this.unread = unread;
    if (!bench.hasFile) {
      bench.pageTest.url = unread.page;
      bench.test();
      return this.#fail(failure);
    }
    if (mayBeItsFile || file.source !== before.source) {
      return this.#fail({ ...failure, advice: `${failure.advice} ${NOT_THAT_SITE}` });
    }
    bench.pageTest.url = unread.page;
    bench.change(NO_FILE, "replace");
    const bringBack = () => {
      bench.pageTest.url = lastPage;
      bench.parts.field("address").value = "";
      this.replace(file);
    };
    const advice = isOwnWork(file) ? `${failure.advice} ${TEXT_IS_KEPT}` : failure.advice;
    const offers = [{ label: "Back to the last file", action: bringBack }];
    this.#fail({ ...failure, advice, offers });
  }

  /**
   * Takes a whole new text as the user's copy of a file, and as the unread site's if there is one.
   * @param {string} source
   * @param {string} start What later edits are compared with.
   */
  takeText(source, start) {
    const { bench, unread } = this;
    const startName = start ? "the text that you pasted" : NO_FILE.startName;
    this.unread = null;
    if (unread) bench.pageTest.url = unread.page;
    const site = unread?.site ?? null;
    bench.change({ source, site, start, startName, isOnlyHere: true }, "replace");
  }

  /** Undo or Redo has brought up another file, to which the address in the box does not lead. */
  leaveSite() {
    this.unread = null;
    this.status.clear();
    this.bench.parts.field("address").value = "";
  }

  /** @param {import("./workbench.js").Request} request */
  async #load(request) {
    const { bench } = this;
    const number = ++this.#loads;
    const before = bench.file;
    this.status.clear();
    bench.parts.get("check").textContent = request.action === "fetch" ? "Checking…" : "Check";
    const { failure, file, message, page, site, isAbsent } = await bench.ask(request);
    if (number !== this.#loads) return;
    bench.parts.get("check").textContent = "Check";
    if (failure && site) return this.#failToRead(failure, { site, page }, before);
    if (failure) return this.#fail(failure);
    this.unread = null;
    const load = () => {
      this.#testPage(page);
      this.replace(file, message, isAbsent);
    };
    if (bench.file.source !== before.source) {
      const text = "The file has arrived, but you have edited since, so your text is as it was.";
      const offers = [{ label: "Load it", action: load }];
      this.status.show({ text, tone: "plain", offers, isLasting: true });
    } else if (page && this.#isEditOf(file)) {
      this.#testPage(page);
      const text = "The page is tested against your edited text, and not the site's file.";
      const offers = [{ label: "Load the site's file", action: load }];
      this.status.show({ text, tone: "plain", offers });
    } else {
      load();
    }
  }

  /** @param {Draft} live */
  #isEditOf(live) {
    const { file } = this.bench;
    return live.site === file.site && isOwnWork(file) && live.source !== file.source;
  }

  /**
   * A file that came with no page leaves a list in view, but not a page of the last site.
   * @param {string | undefined} page
   */
  #testPage(page) {
    if (page === undefined) return;
    this.bench.pageTest.url = page;
    if (page || this.bench.tabs.current !== "list") this.bench.showTab("page");
  }

  /**
   * @param {Draft} file
   * @param {Message | null} [message]
   * @param {boolean} [isAbsent] The site has no file, so the user's text may be meant for it.
   */
  replace(file, message = null, isAbsent = false) {
    const { bench } = this;
    const before = bench.file;
    // A file that is still on its way is no longer wanted.
    this.#loads++;
    this.unread = null;
    bench.parts.get("check").textContent = "Check";
    bench.change(file, "replace");
    if (!isOwnWork(before) || before.source === file.source) return this.status.show(message);
    const adopt = () => bench.change({ ...file, source: before.source }, "replace");
    const offer = isAbsent
      ? { label: "Use my text for this site", action: adopt }
      : { label: "Bring it back", action: () => this.replace(before) };
    const told = message ?? { text: TEXT_IS_KEPT, tone: /** @type {const} */ ("plain") };
    const advice = message ? `${message.advice} ${TEXT_IS_KEPT}` : "";
    this.status.show({ ...told, advice, offers: [...(message?.offers ?? []), offer] });
  }
}
