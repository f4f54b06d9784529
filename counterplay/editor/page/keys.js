// The keyboard and the focus, and the guard against double clicks.
/** @import { Field } from "./controls.js" */
/** @import { Editor } from "./editor.js" */
/** @import { Playhead } from "./playhead.js" */
/** @import { Keys } from "./types.js" */

const RETRACING = ["ctrl+z", "ctrl+shift+z", "ctrl+y"];

/** @param {Playhead} playhead @returns {Keys} */
export function playheadKeys(playhead) {
  /** @param {number} frames */
  const step = (frames) => playhead.seek(playhead.frame + frames);
  return {
    " ": () => playhead.toggle(),
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    "shift+arrowleft": () => step(-playhead.reel.fps),
    "shift+arrowright": () => step(playhead.reel.fps),
  };
}

/** @param {Editor} editor @param {() => Keys} keysNow */
export function listen(editor, keysNow) {
  const { root } = editor;
  /** @param {Event} event @param {string} selector */
  const isIn = ({ target }, selector) => target instanceof Element && target.closest(selector) !== null;

  // Or JupyterLab would take these keys for its cells, and undo or delete one.
  root.dataset.lmSuppressShortcuts = "true";
  root.addEventListener("pointerdown", (event) => {
    if (isIn(event, ".cp-stage")) root.focus({ preventScroll: true });
  });
  // The second click may land on another button, which the first has brought there.
  const dropSecondClick = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2 || !isIn(event, ":is(button, a):not([data-repeats])")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  root.addEventListener("click", dropSecondClick, { capture: true });
  root.addEventListener("click", (event) => {
    // A button that was clicked may go, or be disabled, and would take the focus with it.
    if (event.detail && isIn(event, "button")) root.focus({ preventScroll: true });
    editor.redrawNow();
  });
  root.addEventListener("change", (event) => isIn(event, "select") && editor.redrawNow());
  root.addEventListener("keydown", (event) => {
    const { ctrlKey, metaKey, shiftKey, altKey } = event;
    const [keys, target] = [keysNow(), /** @type {Field} */ (event.target)];
    const key = `${ctrlKey || metaKey ? "ctrl+" : ""}${shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
    // Once a field's text is handed in, the browser's own undo would change the field and not the play.
    const undoes = RETRACING.includes(key) && target.matches("[data-field]") && target.entry !== "typed";
    const isField = target.matches("select, textarea, video, input[type=text], input[type=number]");
    const isTyping = isField && key !== "ctrl+s" && !undoes;
    const isPressing =
      [" ", "enter"].includes(key) && target.matches("a, button, summary, input[type=checkbox]");
    if (altKey || isTyping || isPressing || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    event.stopPropagation();
    keys[key]();
    editor.redrawNow();
  });
}
