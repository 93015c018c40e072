/**
 * The file in the editor, and the one that it is compared with.
 * @typedef {object} Draft
 * @property {string} source
 * @property {string | null} site The URL of the file, if it is a site's.
 * @property {string} start
 * @property {string} startName
 * @property {boolean} [isExample]
 * @property {boolean} [isStarter] It was started here, and takes the place of no other file.
 * @property {boolean} [isLive] The `start` is what the site served.
 * @property {boolean} [exists] It is a file even if it is empty.
 * @property {boolean} [isOnlyHere] Even `start` is on no site and no disk.
 */

const PAUSE_MS = 800;
const MOST_CHARACTERS = 200e6;

export class UndoHistory {
  /** @type {Draft[]} */ past = [];
  /** @type {Draft[]} */ future = [];
  #kind = "";
  #time = 0;

  /** @param {Draft} draft */
  constructor(draft) {
    this.present = draft;
  }

  /**
   * @param {Draft} draft
   * @param {string} kind Keystrokes of one kind with no pause between them are undone together.
   */
  push(draft, kind = "") {
    if (!kind || kind !== this.#kind || Date.now() - this.#time > PAUSE_MS) {
      this.past.push(this.present);
    }
    this.present = draft;
    this.future = [];
    this.#kind = kind;
    this.#time = Date.now();
    let size = this.past.reduce((sum, { source }) => sum + source.length, 0);
    while (size > MOST_CHARACTERS) size -= this.past.shift()?.source.length ?? size;
  }

  undo() {
    this.#move(this.past, this.future);
  }

  redo() {
    this.#move(this.future, this.past);
  }

  /**
   * @param {Draft[]} from
   * @param {Draft[]} to
   */
  #move(from, to) {
    const draft = from.pop();
    if (draft) {
      to.push(this.present);
      this.present = draft;
      this.#kind = "";
    }
  }
}
