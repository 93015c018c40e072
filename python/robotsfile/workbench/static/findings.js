// The list of findings, and the links from results to lines.

import { element } from "./editor.js";

/**
 * @param {string} label
 * @param {() => void} action
 * @param {string} className
 */
export function button(label, action, className = "") {
  return Object.assign(element("button", className, label), { onclick: action });
}

/** @param {string} html From the library, which escapes all outside text. */
export function drawn(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * @param {import("./editor.js").Finding} finding
 * @param {import("./editor.js").Editor} editor
 */
function findingItem(finding, editor) {
  const { line, fix } = finding;
  const place = line ? button(`Line ${line}`, () => editor.goTo(line), "rf-link") : "File";
  const item = element("li", "", element("span", "", place), drawn(finding.html ?? ""));
  item.dataset.line = String(line);
  if (fix) {
    const effect = finding.isSafe ? "Changes nothing for crawlers" : "Changes what crawlers read";
    const apply = button(`Fix: ${fix}`, () => editor.fix(finding));
    item.append(element("div", "rf-fix", apply, effect));
  }
  return item;
}

/**
 * Items that have not changed stay, which saves laying them out again.
 * @param {HTMLElement} list
 * @param {import("./editor.js").Finding[]} findings
 * @param {import("./editor.js").Editor} editor
 */
export function listFindings(list, findings, editor) {
  const hadFocus = list.contains(document.activeElement);
  const items = [...list.querySelectorAll("li")];
  for (const item of items.slice(findings.length)) item.remove();
  findings.forEach((finding, place) => {
    const key = JSON.stringify(finding);
    if (items[place]?.dataset.key === key) return;
    const item = findingItem(finding, editor);
    item.dataset.key = key;
    if (items[place]) items[place].replaceWith(item);
    else list.append(item);
  });
  if (hadFocus && !list.contains(document.activeElement)) {
    (list.querySelector("button") ?? editor.area).focus();
  }
}

/**
 * Brings the findings of a line into view, without moving the page.
 * @param {HTMLElement} list
 * @param {number} line
 */
export function pointAt(list, line) {
  const items = [...list.querySelectorAll("li")];
  for (const item of items) item.ariaCurrent = String(item.dataset.line === String(line));
  const current = items.find((item) => item.ariaCurrent === "true");
  if (current && list.parentElement) list.parentElement.scrollTop = current.offsetTop;
}

/**
 * @param {HTMLElement} result
 * @param {import("./editor.js").Editor} editor
 */
export function linkLines(result, editor) {
  for (const cell of result.querySelectorAll('td[data-label="Line"]:not(:empty)')) {
    const line = Number(cell.textContent);
    const link = button(String(line), () => editor.goTo(line), "rf-link");
    link.ariaLabel = `Go to line ${line}`;
    cell.replaceChildren(link);
  }
}
