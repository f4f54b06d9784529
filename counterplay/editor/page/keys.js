// The keyboard, while the editor has the focus.

export function listenToKeys(editor, layout) {
  const { root, playhead } = editor;
  const step = (frames) => playhead.seek(editor.frame + frames);
  // A change that is on its way is the one to undo.
  const retrace = (way) => async () => {
    const { mode } = layout;
    await editor.idle;
    if (mode.history[way]) mode.history[way]();
  };
  const [undo, redo] = ["undo", "redo"].map(retrace);
  const erase = () => layout.mode.erase?.();
  const save = () => {
    root.focus({ preventScroll: true }); // a field hands in what was typed when it is left
    layout.header.save();
  };
  const keys = {
    " ": () => playhead.toggle(),
    p: () => layout.previews && playhead.preview(),
    arrowleft: () => step(-1),
    arrowright: () => step(1),
    "shift+arrowleft": () => step(-editor.scene.fps),
    "shift+arrowright": () => step(editor.scene.fps),
    escape: () => layout.views.some(({ stage }) => stage.cancel()) || layout.mode.escape(),
    delete: erase,
    backspace: erase,
    "ctrl+z": undo,
    "ctrl+shift+z": redo,
    "ctrl+y": redo,
    "ctrl+s": save,
  };

  // Or JupyterLab would take these keys for its cells, and undo or delete one.
  root.dataset.lmSuppressShortcuts = "true";
  root.addEventListener("pointerdown", ({ target }) => {
    if (target.closest(".cp-stage")) root.focus({ preventScroll: true });
  });
  // A button that was clicked may go, or be disabled, and would take the focus with it.
  root.addEventListener("click", ({ target, detail }) => {
    if (detail && target.closest("button")) root.focus({ preventScroll: true });
  });
  root.addEventListener("keydown", (event) => {
    const { target, ctrlKey, metaKey, shiftKey, altKey } = event;
    const key = `${ctrlKey || metaKey ? "ctrl+" : ""}${shiftKey ? "shift+" : ""}${event.key.toLowerCase()}`;
    // Once a field's text is handed in, the browser's own undo would change the field and not the play.
    const undoes = [undo, redo].includes(keys[key]) && target.matches("[data-field]") && target.entry !== "typed";
    const isField = target.matches("select, input[type=text], input[type=number]");
    const isTyping = isField && key !== "ctrl+s" && !undoes;
    const isPressing = key === " " && target.matches("button, summary, input[type=checkbox]");
    if (!editor.state || altKey || isTyping || isPressing || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    event.stopPropagation();
    keys[key]();
    editor.redraw();
  });
}
