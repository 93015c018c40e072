// Turns what happens in the text area into changes of the file.

import { keepStrayBytes, textOf, withText } from "./source.js";

/**
 * @param {import("./workbench.js").Workbench} bench
 * @param {HTMLTextAreaElement} area
 */
export function listenToTyping(bench, area) {
  let replacesAll = false;
  let pasted = "";
  keepStrayBytes(area);
  area.addEventListener("paste", (event) => {
    pasted = event.clipboardData?.getData("text/plain") ?? "";
  });
  area.addEventListener("beforeinput", (event) => {
    replacesAll = area.selectionEnd - area.selectionStart === area.value.length;
    if (event.inputType.startsWith("history")) {
      event.preventDefault();
      bench.travel(event.inputType === "historyUndo");
    }
  });
  area.addEventListener("input", (event) => {
    const { file } = bench;
    const kind = /** @type {InputEvent} */ (event).inputType ?? "";
    const source = withText(file.source, area.value, area.selectionEnd);
    const isFirstFile = file.isExample || !(file.start || file.site);
    const { loader } = bench;
    if (kind === "insertFromPaste" && replacesAll && (isFirstFile || loader.unread)) {
      const start = textOf(pasted) === area.value ? pasted : source;
      loader.takeText(start, start);
    } else if (loader.unread && !bench.hasFile) {
      loader.takeText(source, "");
    } else if (replacesAll) {
      bench.change({ ...file, source }, "replace");
    } else {
      const isKeystroke = /^(insert(Composition)?Text|deleteContent)/.test(kind);
      bench.change({ ...file, source }, isKeystroke ? kind : "");
    }
    // Dictated lines come as several inputs, of which only the first replaces anything.
    replacesAll = false;
  });
  bench.parts.root.addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const key = event.ctrlKey || event.metaKey ? event.key.toLowerCase() : "";
    const hasOwnUndo = target !== area && target.matches("input, textarea, dialog *");
    if ((key === "z" || key === "y") && !event.altKey && !hasOwnUndo) {
      event.preventDefault();
      bench.travel(key === "z" && !event.shiftKey);
    }
  });
}
