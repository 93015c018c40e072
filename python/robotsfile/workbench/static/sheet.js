// The table of a list's rows. Only those in view are drawn, and Python sends them as they are needed.

import { button, element, keyed, redraw, uniqueId } from "./dom.js";

/**
 * @typedef {object} Row
 * @property {number} number Its place in the user's list, which no filter or order changes.
 * @property {string} verdict
 * @property {import("./messages.js").Tone} tone
 * @property {number | null} line
 * @property {string} why
 * @property {string[]} cells
 * @typedef {{first: number, count: number, rows: Row[]}} RowWindow
 * @typedef {object} Columns
 * @property {string[]} headings
 * @property {boolean} hasWeight
 * @property {number | null} sort
 * @property {boolean} isDescending
 * @typedef {object} SheetOwner
 * @property {(first: number) => Promise<RowWindow | null>} rows
 * @property {(from: number, to: number) => Promise<number[]>} numbers
 * @property {(column: number, isDescending: boolean) => void} sort
 * @property {(line: number) => void} goTo
 * @property {() => void} selectionChanged
 */

// Browsers cap the height of an element, so a very long list scrolls faster than its rows.
const TALLEST_PX = 8e6;
const SPARE_ROWS = 15;

export class Sheet {
  /** @type {Set<number>} */ selected = new Set();
  /** @type {RowWindow} */ #window = { first: 0, count: 0, rows: [] };
  /** @type {Map<number, HTMLElement>} */ #drawn = new Map();
  #id = uniqueId();
  #active = 0;
  #anchor = 0;
  #isAsking = false;
  #leading = 1;

  /**
   * @param {HTMLElement} grid
   * @param {number} windowSize
   * @param {SheetOwner} owner
   */
  constructor(grid, windowSize, owner) {
    this.grid = grid;
    this.windowSize = windowSize;
    this.owner = owner;
    this.head = /** @type {HTMLElement} */ (grid.firstElementChild);
    this.body = /** @type {HTMLElement} */ (grid.lastElementChild);
    this.selectAll = Object.assign(document.createElement("input"), { type: "checkbox" });
    this.selectAll.ariaLabel = "Select all the rows that are shown";
    this.selectAll.onchange = () => {
      this.#selectRange(0, this.#window.count - 1, this.selectAll.checked);
    };
    grid.onscroll = () => this.#fill();
    grid.onkeydown = (event) => event.target === grid && this.#press(event);
    new ResizeObserver(() => this.#fill()).observe(grid);
  }

  /** The first row of a window that has those in view in its middle. */
  get wantedFirst() {
    const { first, size } = this.#viewport();
    return Math.max(0, Math.round(first + size / 2 - this.windowSize / 2));
  }

  /**
   * @param {Columns} columns
   * @param {RowWindow} window
   */
  show({ headings, hasWeight, sort, isDescending }, window) {
    // The URL and its clicks come before the deciding rule, and the user's other columns after it.
    this.#leading = hasWeight ? 2 : 1;
    const others = Array(headings.length - this.#leading).fill("112px");
    const own = [
      "var(--url-width)",
      ...(hasWeight ? ["84px"] : []),
      "minmax(200px, 2fr)",
      ...others,
    ];
    this.grid.style.setProperty("--columns", `var(--row) var(--verdict-width) ${own.join(" ")}`);
    this.grid.classList.toggle("rf-weighted", hasWeight);
    redraw(this.head, [headings, hasWeight, sort, isDescending], () => {
      const cells = headings.map((heading, column) => {
        const descends = column === sort ? !isDescending : column > 0;
        const cell = sheetCell(
          "columnheader",
          button(heading, () => this.owner.sort(column, descends)),
        );
        if (column === sort) cell.ariaSort = isDescending ? "descending" : "ascending";
        return cell;
      });
      cells.splice(this.#leading, 0, sheetCell("columnheader", "Because of"));
      const all = sheetCell("columnheader", element("label", "", keyed(this.selectAll, "all")));
      return [all, sheetCell("columnheader", "Verdict"), ...cells];
    });
    this.#take(window);
  }

  /** The rows are others now, or in another order. */
  toTop() {
    this.grid.scrollTop = this.#active = this.#anchor = 0;
  }

  clearSelection() {
    this.selected.clear();
    this.#selectionChanged();
  }

  /** @param {RowWindow} window */
  #take(window) {
    this.#window = window;
    this.#active = Math.max(0, Math.min(this.#active, window.count - 1));
    this.grid.ariaRowCount = String(window.count + 1);
    this.#draw();
  }

  /** `first` is the row at the top, with a fraction. `scale` is in pixels of scrolling for a row. */
  #viewport() {
    const height = this.head.offsetHeight || 1;
    const room = Math.max(0, this.grid.clientHeight - height);
    const { count } = this.#window;
    const total = Math.min(count * height, TALLEST_PX);
    const size = room / height;
    const scale = count > size ? (total - room) / (count - size) : height;
    const top = Math.min(this.grid.scrollTop, Math.max(0, total - room));
    return { height, total, size, scale, top, first: top / scale };
  }

  #draw() {
    this.#drawn.clear();
    this.body.replaceChildren();
    this.#fill();
  }

  /** Draws the rows that have come into view, and leaves those that still are. */
  #fill() {
    if (!this.grid.clientHeight) return;
    const { height, total, size, top, first } = this.#viewport();
    const from = Math.max(0, Math.floor(first) - 2);
    const to = Math.min(this.#window.count, Math.ceil(first + size) + 2);
    for (const [place, row] of this.#drawn) {
      if (place >= from && place < to) continue;
      row.remove();
      this.#drawn.delete(place);
    }
    /** @type {HTMLElement | undefined} */
    let above;
    for (let place = from; place < to; place++) {
      let row = this.#drawn.get(place);
      if (!row) {
        row = this.#row(place);
        this.#drawn.set(place, row);
        if (above) above.after(row);
        else this.body.prepend(row);
      }
      row.style.top = `${Math.round(top + (place - first) * height)}px`;
      above = row;
    }
    this.body.style.height = `${total}px`;
    // Python alone knows every row that passes the filter, so the box goes by those at hand.
    const held = this.#window.rows.map(({ number }) => this.selected.has(number));
    this.selectAll.checked = held.length > 0 && held.every(Boolean);
    this.selectAll.indeterminate = !this.selectAll.checked && held.some(Boolean);
    this.grid.setAttribute("aria-activedescendant", `${this.#id}-${this.#active}`);
    this.#askIfShort(from, to);
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  async #askIfShort(from, to) {
    const held = this.#window;
    const lacksAbove = held.first > Math.max(0, from - SPARE_ROWS);
    const lacksBelow = held.first + held.rows.length < Math.min(held.count, to + SPARE_ROWS);
    const first = Math.min(this.wantedFirst, Math.max(0, held.count - this.windowSize));
    if (this.#isAsking || !(lacksAbove || lacksBelow) || first === held.first) return;
    this.#isAsking = true;
    const window = await this.owner.rows(first);
    this.#isAsking = false;
    // A review that came meanwhile is of a newer text.
    if (held !== this.#window) this.#fill();
    else if (window) this.#take(window);
  }

  /** @param {number} place */
  #rowAt(place) {
    return /** @type {Row | undefined} */ (this.#window.rows[place - this.#window.first]);
  }

  /** @param {number} place */
  #row(place) {
    const row = this.#rowAt(place);
    const made = element("div", place === this.#active ? "rf-active" : "");
    Object.assign(made, { role: "row", id: `${this.#id}-${place}`, ariaRowIndex: place + 2 });
    if (!row) return Object.assign(made, { ariaBusy: "true" });
    const { line } = row;
    const link = line && button(`Line ${line}`, () => this.owner.goTo(line), "rf-link");
    if (link) link.tabIndex = -1;
    const cells = row.cells.map((text) =>
      Object.assign(sheetCell("gridcell", text), { title: text }),
    );
    const why = sheetCell(
      "gridcell",
      link || null,
      " ",
      element(line ? "code" : "small", "", row.why),
    );
    cells.splice(this.#leading, 0, Object.assign(why, { title: row.why }));
    const verdict = element("span", `rf-state rf-${row.tone}`, row.verdict);
    made.append(sheetCell("gridcell", element("i", "")), sheetCell("gridcell", verdict), ...cells);
    made.ariaSelected = String(this.selected.has(row.number));
    made.onclick = (event) => {
      // Dragging over a cell is to copy its text.
      const isDrag = !event.shiftKey && !getSelection()?.isCollapsed;
      if (event.target === link || (isDrag && made.contains(getSelection()?.anchorNode ?? null)))
        return;
      this.#active = place;
      this.#select(event.shiftKey);
    };
    return made;
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { size, first, scale } = this.#viewport();
    const { count } = this.#window;
    const page = Math.floor(size);
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      Home: -count,
      End: count,
    };
    const step = steps[/** @type {keyof typeof steps} */ (event.key)];
    const line = this.#rowAt(this.#active)?.line;
    if (event.key === " ") {
      this.#select(event.shiftKey);
    } else if (event.key === "Enter" && line) {
      this.owner.goTo(line);
    } else if (step) {
      this.#active = Math.max(0, Math.min(count - 1, this.#active + step));
      const top = Math.max(this.#active + 1 - size, Math.min(first, this.#active));
      this.grid.scrollTop = top * scale;
      if (event.shiftKey) this.#select(true);
      else this.#anchor = this.#active;
      this.#draw();
    } else {
      return;
    }
    event.preventDefault();
  }

  /** @param {boolean} isRange */
  #select(isRange) {
    const [anchor, active] = [this.#anchor, this.#active];
    if (isRange) return this.#selectRange(Math.min(anchor, active), Math.max(anchor, active));
    const row = this.#rowAt(active);
    if (row && !this.selected.delete(row.number)) this.selected.add(row.number);
    this.#anchor = active;
    this.#selectionChanged();
  }

  /**
   * @param {number} first
   * @param {number} last
   * @param {boolean} [isSelected]
   */
  async #selectRange(first, last, isSelected = true) {
    for (const number of await this.owner.numbers(first, last + 1)) {
      if (isSelected) this.selected.add(number);
      else this.selected.delete(number);
    }
    this.#selectionChanged();
  }

  #selectionChanged() {
    this.owner.selectionChanged();
    this.#draw();
  }
}

/**
 * @param {string} role
 * @param {...import("./dom.js").Child} children
 */
function sheetCell(role, ...children) {
  return Object.assign(element("div", "", ...children), { role });
}
