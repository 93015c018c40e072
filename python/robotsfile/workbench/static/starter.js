// The dialog that starts a new file.

import { Status } from "./messages.js";

export class Starter {
  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.dialog = bench.parts.dialog("starter");
    this.form = /** @type {HTMLFormElement} */ (this.dialog.querySelector("form"));
    this.status = new Status(bench.parts.get("starter-status"), () => {});
    bench.parts.onClick({ start: () => this.open() });
    this.form.oninput = () => this.#refresh();
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.#write();
    };
  }

  open() {
    const { file, parts } = this.bench;
    const known = file.site ? new URL(file.site).origin : parts.field("address").value.trim();
    if (known) this.form.site.value = known;
    this.#refresh();
    this.dialog.showModal();
  }

  #refresh() {
    const kind = /** @type {HTMLElement} */ (this.form.querySelector("[name=kind]:checked"));
    this.form.sitemap.placeholder = kind.dataset.sitemap;
    this.status.clear();
  }

  async #write() {
    const answers = Object.fromEntries(new FormData(this.form));
    const { failure, file, message } = await this.bench.ask({ action: "start", ...answers });
    if (!this.dialog.open) return;
    if (failure) return this.status.show(failure);
    this.dialog.close();
    const { site, start, startName } = this.bench.file;
    // If it is to take the place of the site's file, the changes are those against that one.
    const isReplacement = site === file.site && start && !this.bench.file.isOnlyHere;
    if (site !== file.site) this.bench.pageTest.url = "";
    message.offers = [{ label: "Download", action: "download" }];
    this.bench.loader.replace(isReplacement ? { ...file, start, startName } : file, message);
    this.bench.showTab(isReplacement ? "changes" : "access");
  }
}
