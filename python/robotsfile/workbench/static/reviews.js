// Keeps what is on show up to date with the text, with as few requests as that takes.

/** @typedef {Record<string, any>} Review */

const RETRY_MS = 3000;

export class Reviews {
  #asked = 0;
  #shown = 0;
  #inFlight = 0;
  #isStale = false;
  /** @type {{source: string, reply: Review} | null} */ #latest = null;

  /**
   * @param {import("./workbench.js").Workbench} bench
   * @param {(reply: Review, tab: string) => void} show
   */
  constructor(bench, show) {
    this.bench = bench;
    this.show = show;
    // Python is to have the last keystroke before the next cell runs, even if it is busy now.
    bench.parts.root.addEventListener("focusout", () => this.#isStale && this.#send());
  }

  get isBusy() {
    return this.#isStale || this.#shown < this.#asked;
  }

  /** Changes that come while an answer is awaited are sent together, after it. */
  request() {
    this.#isStale = true;
    this.bench.parts.root.ariaBusy = "true";
    if (!this.#inFlight) this.#send();
  }

  /**
   * Whether what is on show was made for this text.
   * @param {string} source
   */
  isOf(source) {
    return this.#latest?.source === source;
  }

  /**
   * The review of the text as it is now, or none if Python does not give one soon.
   * @returns {Promise<Review | null>}
   */
  async current() {
    const { bench } = this;
    const reply = this.isBusy
      ? await bench.askBriefly({ action: "review", ...bench.question() })
      : this.#latest?.reply;
    return reply?.findings ? reply : null;
  }

  async #send() {
    const number = ++this.#asked;
    const question = this.bench.question();
    this.#isStale = false;
    this.#inFlight++;
    const reply = await this.bench.ask({ action: "review", ...question });
    this.#inFlight--;
    if (number > this.#shown) {
      this.#shown = number;
      this.#latest = { source: question.file.source, reply };
      this.show(reply, question.tab);
    }
    if (this.#isStale && !this.#inFlight) this.#send();
    else if (reply.isCutOff) setTimeout(() => number === this.#asked && this.#send(), RETRY_MS);
    this.bench.parts.root.ariaBusy = String(this.isBusy);
  }
}
