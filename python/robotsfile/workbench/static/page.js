// The workbench as `robotsfile serve` shows it.

import { Workbench } from "./workbench.js";

const STOPPED =
  "robotsfile serve has stopped, so nothing is checked. You can still copy or download your text.";
const STEPS_KEPT = 20;
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {import("./workbench.js").State | undefined} */
let latest;

/** @param {string} body */
async function post(body) {
  const answer = await fetch(location.href, { method: "POST", body }).catch(() => {
    throw new Error(STOPPED);
  });
  if (!answer.ok) throw new Error(await answer.text());
  return answer.text();
}

/** The server has the text too, but for the last keystrokes, and for another tab's. */
function save() {
  if (!latest) return;
  for (const steps of [STEPS_KEPT, 1, 0]) {
    const [past, future] = [latest.past, latest.future].map((all = []) =>
      steps ? all.slice(-steps) : [],
    );
    try {
      return sessionStorage.setItem(location.search, JSON.stringify({ ...latest, past, future }));
    } catch {
      sessionStorage.clear();
    }
  }
}

function saved() {
  try {
    return sessionStorage.getItem(location.search);
  } catch {
    return null;
  }
}

addEventListener("pagehide", save);
new Workbench(main, JSON.parse(saved() ?? main.dataset.state ?? ""), {
  ask: post,
  keep: (state) => {
    latest = state;
  },
});
