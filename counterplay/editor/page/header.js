// The bar above the pictures: tabs, undo and saving, and the line that says what to do.
import { button, choice, iconButton } from "./controls.js";
import { h } from "./dom.js";

export class Header {
  /** A file name that was typed and is not saved yet. It is for the play that was open then. */
  #typed = null;
  #dismissed = new Set();

  constructor(editor) {
    this.editor = editor;
  }

  get #name() {
    const { file, openings } = this.editor.state;
    return this.#typed?.openings === openings ? this.#typed.name : file;
  }

  async save(replace = false) {
    const { editor } = this;
    editor.messages = [];
    await editor.idle; // a play that is being opened brings its own name
    const { error, taken } = await editor.ask("save", { name: this.#name, replace });
    if (taken) editor.say(error, "error", ["Replace it", () => this.save(true)]);
    if (!error) this.#typed = null;
  }

  bar(modes, mode, choose) {
    const { scene, state } = this.editor;
    const { undo, redo } = mode.history;
    const name = h("input.cp-file", {
      type: "text",
      value: this.#name,
      spellcheck: false,
      "aria-label": "File name",
      oninput: ({ target }) => (this.#typed = { name: target.value, openings: state.openings }),
      onkeydown: ({ key }) => void (key === "Enter" && this.save()),
    });
    const status = state.saved ? (state.written ? "Saved" : "") : "Not saved";
    const backup = state.draft && `Until you save, your changes are kept in ${state.draft}`;
    return h(
      "div.cp-header",
      {},
      choice(
        "Job",
        modes.map((each) => [each, each.name]),
        mode,
        choose,
      ),
      h("span.cp-scene", { title: scene.name }, scene.name),
      h(
        "div.cp-row",
        {},
        iconButton("undo", "Undo", undo || null, { disabled: !undo }),
        iconButton("redo", "Redo", redo || null, { disabled: !redo }),
      ),
      h(
        "div.cp-row.cp-saving",
        {},
        h("span.cp-status", { class: state.saved ? "" : "cp-unsaved", title: backup }, status),
        name,
        button("Save", () => this.save()),
      ),
    );
  }

  /** Of a fixed height, so that the picture never moves under the pointer. */
  hint(mode) {
    const { busy, waiting, trial } = this.editor;
    const fault = trial?.error ?? mode.fault;
    const pending = busy ? `${busy}…` : waiting && "Waiting for Python, which is busy or has stopped…";
    const words = pending || fault || mode.hint;
    return h(
      "div.cp-hint",
      { class: pending ? "cp-busy" : fault && "cp-wrong", role: "status", title: words },
      words,
    );
  }

  /** For as long as the scene has that calibration. */
  doubt() {
    const { doubt } = this.editor.scene;
    const words = `The calibration is doubtful, so metres may be wrong. ${doubt} Check it in the Calibrate tab.`;
    return doubt && h("div.cp-message.cp-warning.cp-doubt", { role: "note" }, words);
  }

  messages() {
    const { editor } = this;
    const message = (kind, words, dismiss, ...more) =>
      h(
        "div.cp-message",
        { class: `cp-${kind}`, role: "alert" },
        h("span.cp-grow", {}, words),
        more,
        iconButton("close", "Dismiss", dismiss, { class: "cp-square cp-quiet" }),
      );
    const said = editor.messages.map((each) =>
      message(
        each.kind,
        each.text,
        () => (editor.messages = editor.messages.filter((other) => other !== each)),
        each.offer && button(...each.offer),
      ),
    );
    const drafts = (editor.state?.drafts ?? []).filter((name) => !this.#dismissed.has(name));
    const offers = drafts.slice(-1).map((name) =>
      message(
        "notice",
        `${name} holds changes that were never saved.`,
        () => drafts.forEach((each) => this.#dismissed.add(each)),
        button("Open it", () => editor.act("open", { name })),
      ),
    );
    return h("div.cp-stack.cp-messages", {}, said, offers);
  }
}
