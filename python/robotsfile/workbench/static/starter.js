// The dialog that starts a new file.

import { redraw } from "./dom.js";
import { Status } from "./messages.js";

const DOWNLOAD = { label: "Download", action: "download" };

export class Starter {
  /** @type {string | null} The sitemap that the site's present file names. */
  #keptSitemap = null;

  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.dialog = bench.parts.dialog("starter");
    this.form = /** @type {HTMLFormElement} */ (this.dialog.querySelector("form"));
    this.status = new Status(bench.parts.get("starter-status"), () => {});
    bench.parts.onClick({ start: () => this.open() });
    this.form.oninput = () => {
      this.#suggestSitemap();
      this.status.clear();
    };
    this.form.site.oninput = () => this.#lookAtSite();
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.#write();
    };
  }

  async open() {
    const { file, parts } = this.bench;
    const known = file.site ? new URL(file.site).origin : parts.field("address").value.trim();
    if (known) this.form.site.value = known;
    this.status.clear();
    const ai = await this.#lookAtSite();
    if (ai) this.form.ai.value = ai;
    if (!this.dialog.open) this.dialog.showModal();
  }

  /**
   * Says so if the site has a file already.
   * @returns {Promise<string | undefined>} The choice about AI that this file has made.
   */
  async #lookAtSite() {
    const { bench } = this;
    const site = this.form.site.value;
    const reply = await bench.askBriefly({ action: "before-start", site, file: bench.file });
    if (site !== this.form.site.value) return;
    const { message = null, sitemap = null, ai } = reply;
    redraw(bench.parts.get("starter-note"), message, () => [message && bench.notice(message)]);
    this.#keptSitemap = sitemap;
    this.#suggestSitemap();
    return ai;
  }

  #suggestSitemap() {
    const kind = /** @type {HTMLElement} */ (this.form.querySelector("[name=kind]:checked"));
    this.form.sitemap.placeholder = this.#keptSitemap ?? kind.dataset.sitemap;
  }

  async #write() {
    const answers = Object.fromEntries(new FormData(this.form));
    const request = { action: "start", ...answers, file: this.bench.file };
    const { failure, file, message, isReplacement } = await this.bench.ask(request);
    if (!this.dialog.open) return;
    if (failure) return this.status.show(failure);
    this.dialog.close();
    const { site, start, startName } = this.bench.file;
    if (site !== file.site) this.bench.pageTest.url = "";
    message.offers.push(DOWNLOAD);
    // If it is to take the place of the site's file, the changes are those against that one.
    this.bench.loader.replace(isReplacement ? { ...file, start, startName } : file, message);
    this.bench.showTab(isReplacement ? "changes" : "access");
  }

  /** Compares the text with the file that its site has now. */
  async compare() {
    const { bench } = this;
    const { status } = bench.loader;
    const { site } = bench.file;
    const waiting = { text: "Fetching the site's file…", tone: /** @type {const} */ ("plain") };
    status.show(waiting);
    const { failure, message, ...start } = await bench.ask({ action: "compare", file: bench.file });
    // The user has moved on, and the answer may not hold for the text that is there now.
    if (status.message !== waiting || bench.file.site !== site) return;
    if (failure) {
      const advice = "The two could not be compared, so the site may still have rules of its own.";
      const offers = [{ label: "Try again", action: "compare" }, DOWNLOAD];
      return status.show({ ...failure, advice, offers });
    }
    bench.change({ ...bench.file, ...start, isStarter: false });
    bench.showTab("changes");
    status.show({ ...message, offers: [DOWNLOAD] });
  }
}
