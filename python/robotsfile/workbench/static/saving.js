// Copy and Download, which ask first about a file that would shut search out or lose many clicks.

import { isMeant } from "./messages.js";
import { bytesOf, hasStrayBytes } from "./source.js";
import { copied, download } from "./transfer.js";

const UNCHECKED = "It could not be checked first.";

/**
 * @param {import("./workbench.js").Workbench} bench
 * @param {"Copy" | "Download"} verb
 */
export async function saveFile(bench, verb) {
  const { source } = bench.file;
  if (verb === "Copy" && hasStrayBytes(source)) {
    const text = "The clipboard would change the bytes that are not UTF-8.";
    return bench.status.show({ text, tone: "mixed", advice: "Use Download." });
  }
  const review = await bench.reviews.current();
  if (review?.warning && !(await isMeant(bench.parts, review.warning, verb))) return;
  /** @type {import("./messages.js").Message} */
  const done = {
    text: verb === "Copy" ? "Copied." : "Downloaded robots.txt.",
    tone: review && !review.warning ? "plain" : "mixed",
    advice: review ? `Nothing changes until it is on your site. ${review.whereToPut}` : UNCHECKED,
  };
  if (verb === "Download") download(bytesOf(source), "robots.txt");
  bench.status.show(verb === "Copy" ? await copied(source, done) : done);
}
