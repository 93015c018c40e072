// A file's `source` has its own line ends and byte order mark, which a text area cannot hold.

const MARK = "\ufeff";
const STRAY_BYTE = /([\udc80-\udcff])/u;

/** @param {string} source */
export function textOf(source) {
  return source.slice(source.startsWith(MARK) ? 1 : 0).replace(/\r\n?/g, "\n");
}

/**
 * The source after one edit of its text. Only the lines that the edit made get a new line end.
 * @param {string} source
 * @param {string} text
 * @param {number} caret Where the edit ends in `text`, which settles it among lines that are alike.
 */
export function withText(source, text, caret) {
  const mark = source.startsWith(MARK) && text ? MARK : "";
  if (!source.includes("\r")) return mark + text;
  const before = textOf(source);
  const longest = Math.min(before.length, text.length);
  let [head, tail] = [0, 0];
  const mostKept = Math.min(longest, text.length - caret);
  while (tail < mostKept && before.at(-1 - tail) === text.at(-1 - tail)) tail++;
  while (head < longest - tail && before[head] === text[head]) head++;

  const ends = source.match(/\r\n?|\n/g) ?? [];
  const countLines = (/** @type {string} */ part) => part.split("\n").length - 1;
  const above = countLines(text.slice(0, head));
  const removed = countLines(before.slice(head, before.length - tail));
  const added = countLines(text.slice(head, text.length - tail));
  const usual = ends[above] ?? ends[0];
  const kept = ends.slice(0, above).concat(Array(added).fill(usual), ends.slice(above + removed));
  const lines = text.split("\n").map((line, index) => {
    // CR and then LF would be read as one line end.
    const wouldJoin = !line && kept[index - 1] === "\r" && kept[index] === "\n";
    return line + (wouldJoin ? "\r\n" : (kept[index] ?? ""));
  });
  return mark + lines.join("");
}

/** @param {string} source */
export function hasStrayBytes(source) {
  return STRAY_BYTE.test(source);
}

/** @param {string} source */
export function bytesOf(source) {
  const parts = source.split(STRAY_BYTE);
  return new Blob(
    parts.map((part, index) => (index % 2 ? Uint8Array.of(part.charCodeAt(0) & 0xff) : part)),
    { type: "text/plain" },
  );
}

/**
 * The clipboard turns stray bytes into U+FFFD, so what is pasted back in is restored.
 * @param {HTMLTextAreaElement} area
 */
export function keepStrayBytes(area) {
  let copied = "";
  for (const type of ["copy", "cut"]) {
    area.addEventListener(type, () => {
      copied = area.value.slice(area.selectionStart, area.selectionEnd);
    });
  }
  area.addEventListener("paste", (event) => {
    const pasted = textOf(event.clipboardData?.getData("text/plain") ?? "");
    if (
      hasStrayBytes(copied) &&
      pasted === copied.replace(new RegExp(STRAY_BYTE, "gu"), "\ufffd")
    ) {
      event.preventDefault();
      area.setRangeText(copied, area.selectionStart, area.selectionEnd, "end");
      area.dispatchEvent(new Event("input"));
    }
  });
}
