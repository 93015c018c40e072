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

export class Loader {
  #loads = 0;
  /** @type {Message | null} */ #failure = null;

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

  /** @param {import("./workbench.js").Request} request */
  async #load(request) {
    const { bench } = this;
    const number = ++this.#loads;
    const before = bench.file;
    this.status.clear();
    bench.parts.get("check").textContent = request.action === "fetch" ? "Checking…" : "Check";
    const { failure, file, message, page, isAbsent } = await bench.ask(request);
    if (number !== this.#loads) return;
    bench.parts.get("check").textContent = "Check";
    if (failure) {
      // Whoever now pastes the site's file still wants to know about that page.
      if (page && !bench.hasFile) bench.pageTest.url = page;
      return this.#fail(failure);
    }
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
