// The pictures of the clip, or of one play's preview, fetched around the frame that is shown.

const BATCH = 6;
/** Frames that are fetched on each side of the one shown. Twice as many are kept. */
const REACH = 200;
const MOST_DECODED = 4;

export class FrameCache {
  /** How many frames Python has rendered. */
  made = 0;
  failed = false;

  #files = new Map();
  #decoded = new Map();
  #fetching = false;

  /** `key` tells whether these pictures still show the play. */
  constructor(editor, whatIf, key) {
    Object.assign(this, { editor, whatIf, key });
  }

  has(frame) {
    return this.#files.has(frame);
  }

  /** The picture if it is ready. If not, the page is drawn again when it is. */
  picture(frame) {
    if (this.has(frame) && !this.#decoded.has(frame)) this.decode(frame).then(() => this.editor.redraw());
    return this.#decoded.get(frame) ?? null;
  }

  async decode(frame) {
    if (this.#decoded.has(frame)) return;
    this.#decoded.set(frame, null);
    this.#decoded.set(frame, await createImageBitmap(this.#files.get(frame)));
    [...this.#decoded.keys()].slice(0, -MOST_DECODED).forEach((old) => this.#decoded.delete(old));
  }

  /** Ask for one more batch. Its answer draws the page, which calls this again. */
  async fetchAround(frame) {
    const first = this.#fetching || this.failed ? undefined : this.#firstMissing(frame);
    if (first === undefined) return;
    this.#fetching = true;
    const answer = await this.editor.ask("pictures", { first, count: BATCH, what_if: this.whatIf });
    answer.pictures.forEach((file, index) => this.#files.set(first + index, file));
    for (const kept of this.#files.keys()) if (Math.abs(kept - frame) > 2 * REACH) this.#files.delete(kept);
    this.made = answer.made ?? 0;
    this.failed = Boolean(answer.error);
    this.#fetching = false;
  }

  #firstMissing(frame) {
    const stop = Math.min(frame + REACH, this.editor.scene.frames);
    for (let at = frame; at < stop; at++) if (!this.has(at)) return at;
    for (let at = Math.max(frame - REACH, 0); at < frame; at++) if (!this.has(at)) return at;
  }
}
