// Which frame is shown, of the real clip or of the what-if, and playing them.
import { FrameCache } from "./frame_cache.js";

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

export class Playhead {
  frame = 0;
  whatIf = false;

  #frameCaches = new Map();
  #run = null;

  constructor(editor) {
    this.editor = editor;
  }

  get playing() {
    return this.#run !== null;
  }

  get frameCache() {
    return this.#frameCache(this.whatIf);
  }

  /** The picture to show now. The real one stands in while the what-if is rendered. */
  picture() {
    if (this.whatIf && this.frameCache.failed) {
      this.#frameCaches.delete(true);
      this.show(false);
      this.pause();
    }
    this.frame = Math.min(this.frame, this.editor.scene.frames - 1);
    if (!this.editor.trial) this.frameCache.fetchAround(this.frame);
    const frameCache = this.frameCache.has(this.frame) ? this.frameCache : this.#frameCache(false);
    const bitmap = frameCache.picture(this.frame);
    return bitmap && { bitmap, name: `${frameCache.whatIf ? "what-if" : "real"} ${this.frame}` };
  }

  seek(frame) {
    this.pause();
    this.frame = Math.max(0, Math.min(Math.round(frame), this.editor.scene.frames - 1));
    this.frameCache.failed = false;
  }

  show(whatIf) {
    this.whatIf = whatIf;
    this.editor.redraw();
  }

  preview() {
    this.editor.messages = [];
    this.show(true);
    this.seek(0);
    this.play();
  }

  toggle() {
    if (this.playing) return this.pause();
    if (this.frame === this.editor.scene.frames - 1) this.seek(0);
    this.play();
  }

  pause() {
    this.#run = null;
    this.editor.redraw();
  }

  /** At the clip's rate, or as fast as the pictures come. */
  async play() {
    const run = (this.#run = {});
    const { fps, frames } = this.editor.scene;
    let due = performance.now();
    while (this.#run === run && this.frame < frames - 1) {
      const [frameCache, next] = [this.frameCache, this.frame + 1];
      due = Math.max(due + 1000 / fps, performance.now());
      await Promise.all([sleep(due - performance.now()), frameCache.has(next) && frameCache.decode(next)]);
      if (this.#run === run && frameCache.has(next)) this.frame = next;
      this.editor.redraw();
    }
    if (this.#run === run) this.pause();
  }

  #frameCache(whatIf) {
    const { revisions, state } = this.editor;
    const key = `${revisions.scene_revision} ${whatIf ? state.yaml : ""}`;
    if (this.#frameCaches.get(whatIf)?.key !== key) this.#frameCaches.set(whatIf, new FrameCache(this.editor, whatIf, key));
    return this.#frameCaches.get(whatIf);
  }
}
