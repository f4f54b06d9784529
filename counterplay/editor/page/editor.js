// What the page knows. The play itself lives in Python: the page only draws it.
/** @import { Sketch } from "./play/types.js" */
/** @import { Chart, Scene } from "./scene.js" */
/** @import { Answer, Message, Offer, Reel, Revisions, Send, State } from "./types.js" */
import { Line } from "./line.js";
import { Playhead } from "./playhead.js";

export class Editor {
  /** As Python last sent them. No tab is made before they have come. @type {Scene} */
  scene = /** @type {any} */ (null);
  /** @type {State} */
  state = /** @type {any} */ (null);
  /** @type {Revisions} */
  revisions = { revision: null, scene_revision: null };
  /** The video's name, if moments of one can be chosen. @type {string | null} */
  video = null;
  /** Rises whenever another scene is opened. */
  visit = 0;
  /** Whether the play's file has been changed by something else. */
  fileChanged = false;
  /** While a pointer drags: what letting go would give, or why it would fail. @type {Answer | null} */
  trial = null;
  /** Words for the user, until the next change. @type {Message[]} */
  messages = [];
  /** What long job is running. @type {string | null} */
  busy = null;
  /** How many of the user's actions have no answer yet. */
  unanswered = 0;
  closed = false;
  /** What the playhead can show, by name. @type {Record<string, () => Reel>} */
  reels = {
    real: () => this.#reel("real", ""),
    "what-if": () => this.#reel("what-if", this.state.yaml),
    ghost: () => this.#reel("ghost", this.state.yaml),
  };
  playhead = new Playhead(this, this.reels);

  /** @type {(() => void)[]} */
  #watchers = [];
  /** The browser's handle for the drawing that is due. @type {number | null} */
  #drawing = null;
  /** @type {Map<string, (Chart & { picture: ImageBitmap }) | null>} */
  #charts = new Map();
  /** @type {Set<string>} */
  #jobs = new Set();
  #trying = false;
  /** @type {object | null} */
  #nextTrial = null;

  /** @param {HTMLElement} root @param {Send} send */
  constructor(root, send) {
    this.root = root;
    this.line = new Line(send, () => this.redraw());
  }

  /** That of the picture on the screen, so that shapes and clicks are of what is seen. */
  get frame() {
    return this.playhead.shown?.frame ?? this.playhead.frame;
  }

  /** @returns {Sketch} */
  get sketch() {
    return this.trial?.sketch ?? this.state.sketch;
  }

  get idle() {
    return this.line.idle;
  }

  /**
   * A player's `tag` for a picture, their shirt's `number`, and what they are `called` in a sentence.
   * @param {number | null} id
   */
  who(id) {
    const stranger = { tag: `id ${id}`, number: null, called: `player ${id}` };
    return this.state.names.players.find((player) => player.id === id) ?? stranger;
  }

  /** @param {() => void} draw */
  watch(draw) {
    this.#watchers.push(draw);
  }

  /** Once before the browser next paints, however often it is asked for. */
  redraw() {
    this.#drawing ??= requestAnimationFrame(() => this.redrawNow());
  }

  /** After a click or a key. Or the next one could go to a field or a button that is about to be replaced. */
  redrawNow() {
    if (this.#drawing !== null) cancelAnimationFrame(this.#drawing);
    this.#drawing = null;
    if (!this.closed) this.#watchers.forEach((draw) => draw());
  }

  /** @param {string} text @param {Message["kind"]} kind @param {Offer | null} offer */
  say(text, kind = "notice", offer = null) {
    this.messages = [...this.messages.filter((message) => message.text !== text), { text, kind, offer }];
    this.redraw();
  }

  /** Each request knows the revision that the last one left. @param {string} action @param {object} details */
  ask(action, details = {}, { quiet = false } = {}) {
    return this.line.ask(
      () => ({ action, details, ...this.revisions }),
      (answer) => {
        this.#take(answer);
        if (answer.error && !quiet) this.say(answer.error, answer.cancelled ? "notice" : "error");
      },
    );
  }

  /**
   * Something that the user did. Gives the answer, or null if it failed or was cancelled.
   * @param {string} action
   * @param {object} [details]
   * @param {string | null} busy Names a long job, which is not started again while it runs.
   */
  async act(action, details, busy = null) {
    const job = JSON.stringify([action, details]);
    if (this.#jobs.has(job)) return null;
    if (busy) this.#jobs.add(job);
    this.messages = [];
    this.busy = busy ?? this.busy;
    this.redraw();
    this.unanswered++;
    const answer = await this.ask(action, details);
    this.unanswered--;
    if (this.#jobs.delete(job) && !this.#jobs.size) this.busy = null;
    return answer.error ? null : answer;
  }

  /** @param {string} gesture @param {object} details @param {string | null} busy */
  async draw(gesture, details, busy = null) {
    this.#nextTrial = null;
    const answer = await this.act("draw", { gesture, details }, busy);
    this.trial = null;
    return answer;
  }

  /** Only the latest is asked for, however fast the pointer moves. @param {string} gesture @param {object} details */
  async tryOut(gesture, details) {
    this.#nextTrial = { gesture, details };
    if (this.#trying) return;
    this.#trying = true;
    while (this.#nextTrial) {
      const trial = this.#nextTrial;
      this.#nextTrial = null;
      this.trial = await this.ask("trial", trial, { quiet: true });
    }
    this.#trying = false;
  }

  async dropTrial() {
    this.#nextTrial = null;
    await this.ask("look");
    this.trial = null;
  }

  /** A court from above, once it has come. @param {string | null | undefined} name */
  chart(name) {
    if (!name) return null;
    if (!this.#charts.has(name)) {
      this.#charts.set(name, null);
      this.ask("court", { name }).then(async ({ chart, pictures }) => {
        if (chart) this.#charts.set(name, { ...chart, picture: await createImageBitmap(pictures[0]) });
        this.redraw();
      });
    }
    return this.#charts.get(name) ?? null;
  }

  close() {
    this.closed = true;
    this.playhead.pause();
  }

  /** @param {string} source @param {string} play @returns {Reel} */
  #reel(source, play) {
    const { frames, fps, people } = this.scene;
    const key = `${this.revisions.scene_revision} ${play}`;
    return {
      name: source,
      key,
      frames,
      fps,
      players: () => (source === "real" ? people.filter(({ referee }) => !referee) : null),
      fetch: (first, count) => this.ask("pictures", { first, count, source }),
    };
  }

  /** @param {Answer} answer */
  #take({ scene, state, revision, scene_revision = null, video, visit, file_changed, notices = [] }) {
    this.scene = scene ?? this.scene;
    this.state = state ?? this.state;
    if (revision !== undefined) this.revisions = { revision, scene_revision };
    if (visit !== undefined) Object.assign(this, { video, visit, fileChanged: file_changed });
    notices.forEach((notice) => this.say(notice, "warning"));
  }
}
