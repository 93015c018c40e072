// The workbench as `robotsfile serve` shows it.

import { isOwnWork } from "./drafts.js";
import { TEXT_IS_KEPT } from "./loader.js";
import { Workbench } from "./workbench.js";

const RESCUE = "You can still copy or download your text.";
const STOPPED = `robotsfile serve has stopped, so nothing is checked. ${RESCUE}`;
const KEY = "workbench";
const UNSENT_KEY = "robotsfile-unsent";
const STEPS_KEPT = 20;
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
/** @type {import("./workbench.js").State | undefined} */
let latest;

/** @param {string} body */
async function post(body) {
  const answer = await fetch(location.href, { method: "POST", body }).catch(() => {
    throw new Error(STOPPED);
  });
  if (!answer.ok) throw new Error(`${await answer.text()} ${RESCUE}`);
  return answer.text();
}

/**
 * Keeps the text over a reload. The server's copy may lack the last keystrokes, or be another tab's.
 * If the storage is full, fewer steps of the history are kept.
 */
function save() {
  if (!latest) return;
  for (const steps of [STEPS_KEPT, 1, 0]) {
    const [past, future] = [latest.past, latest.future].map((all = []) =>
      steps ? all.slice(-steps) : [],
    );
    try {
      const kept = { ...latest, past, future, address: location.search };
      return sessionStorage.setItem(KEY, JSON.stringify(kept));
    } catch {
      sessionStorage.removeItem(KEY);
    }
  }
}

function saved() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY) ?? "null");
  } catch {
    return null;
  }
}

/** A tab that is closed as the user types cannot send Python the last keystrokes. */
function leaveUnsentText() {
  if (!latest || !bench.reviews.isBusy) return;
  const { file, editedAt } = latest;
  try {
    localStorage.setItem(UNSENT_KEY, JSON.stringify({ file, editedAt, address: location.search }));
  } catch {
    // The user has been told that this browser has no room.
  }
}

/**
 * Python's state, with the text that a closed tab left if that is newer.
 * @param {Required<import("./workbench.js").State>} state
 */
function withUnsentText(state) {
  try {
    const { file, editedAt, address } = JSON.parse(localStorage.getItem(UNSENT_KEY) ?? "{}");
    localStorage.removeItem(UNSENT_KEY);
    const isNewer = address === location.search && editedAt > state.editedAt;
    return isNewer ? { ...state, file, editedAt } : state;
  } catch {
    return state;
  }
}

addEventListener("pagehide", save);
addEventListener("pagehide", leaveUnsentText);
const own = saved();
const served = withUnsentText(JSON.parse(main.dataset.state ?? ""));
// Another token means that serve was started again, perhaps with another file.
const resumes = own && (own.address === location.search || !served.file.source);
const bench = new Workbench(main, resumes ? own : served, {
  ask: post,
  keep: (state) => {
    latest = state;
  },
});
// Version 0.1 kept no drafts. It held other texts as `offers`, and marked no text as pasted.
if (own?.offers) {
  for (const { file } of [...own.offers, own]) {
    bench.drafts.update({ ...file, isOnlyHere: true });
    bench.drafts.putAside();
  }
}
if (own && !resumes && isOwnWork(own.file) && own.file.source !== served.file.source) {
  const offers = [{ label: "Bring it back", action: () => bench.loader.replace(own.file) }];
  bench.loader.status.show({ text: TEXT_IS_KEPT, tone: "plain", offers });
}
