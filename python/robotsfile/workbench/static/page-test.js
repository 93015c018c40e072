// The tab that tests one page.

import { holdsOneAddress } from "./controls.js";
import { button, element, keyed, redraw } from "./dom.js";
import { detailsFold } from "./messages.js";

/**
 * @typedef {import("./messages.js").Tone} Tone
 * @typedef {object} Outcome The verdict for crawlers that one line decides for.
 * @property {boolean} isAllowed
 * @property {Tone} tone
 * @property {string} whom
 * @property {number | null} line
 * @property {string} rule
 * @property {string} reason
 * @property {string[]} remarks
 * @property {string[]} details
 * @property {import("./messages.js").Offer[]} offers
 * @typedef {{who: string, label: string, status: string, tone: Tone}} GroupVerdict
 * @typedef {object} PageResult
 * @property {import("./messages.js").Message[]} messages
 * @property {string} [page]
 * @property {Outcome[]} [outcomes]
 * @property {GroupVerdict[]} [groups]
 * @property {import("./editor.js").Decider[]} [deciders]
 */

export class PageTest {
  /** @param {import("./workbench.js").Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.input = bench.parts.field("url");
    holdsOneAddress(this.input);
    this.input.oninput = () => bench.test();
    this.input.addEventListener("paste", (event) => {
      // The box would join the lines into one URL.
      const pasted = event.clipboardData?.getData("text/plain").trim() ?? "";
      if (!/[\n\r\t]/.test(pasted)) return;
      event.preventDefault();
      bench.listTest.add(pasted);
    });
  }

  get url() {
    return this.input.value;
  }

  set url(url) {
    this.input.value = url;
  }

  /**
   * @param {PageResult} result
   * @returns {string} What a screen reader is to say.
   */
  show(result) {
    const { messages, page = "", outcomes = [], groups } = result;
    redraw(this.bench.parts.get("verdicts"), result, () => [
      ...messages.map((message) => this.bench.notice(message)),
      ...outcomes.map((outcome) => this.#card(page, outcome)),
      groups && element("h3", "", "Who else may fetch it"),
      groups && element("div", "rf-others", ...groups.map((group) => this.#groupRow(group))),
    ]);
    const said = outcomes.map(({ isAllowed, whom, line }) => {
      return `${isAllowed ? "Allowed" : "Blocked"} for ${whom}${line ? `, by line ${line}` : ""}.`;
    });
    return [...messages.map(({ text }) => text), ...said].join(" ");
  }

  /**
   * @param {string} page
   * @param {Outcome} outcome
   */
  #card(page, { isAllowed, tone, whom, line, rule, reason, remarks, details, offers }) {
    const { bench } = this;
    const change = () =>
      bench.access.prepare(this.url.trim() || "/", isAllowed ? "block" : "allow");
    const verb = isAllowed ? "may fetch" : "may not fetch";
    const place = page.startsWith("/") ? element("code", "", page) : page;
    return element(
      "div",
      `rf-verdict rf-${tone}`,
      element(
        "h3",
        "",
        element("span", "", isAllowed ? "✓ " : "⊘ "),
        isAllowed ? "Allowed" : "Blocked",
      ),
      element("p", "rf-verdict-text", `${whom} ${verb} `, place),
      line
        ? element("p", "rf-quote", bench.lineLink(line), " ", element("code", "", rule))
        : element("p", "", reason),
      ...remarks.map((remark) => element("p", "", remark)),
      element(
        "div",
        "rf-row rf-actions",
        ...offers.map((offer) => button(offer.label, () => bench.accept(offer), "rf-primary")),
        keyed(button(isAllowed ? "Block this page…" : "Allow this page…", change), "change"),
        detailsFold(details),
      ),
    );
  }

  /** @param {GroupVerdict} group */
  #groupRow({ who, label, status, tone }) {
    const row = button(label, () => {
      this.bench.crawlers.value = who;
      this.bench.test();
    });
    row.append(" ", element("span", `rf-state rf-${tone}`, status));
    return row;
  }
}
