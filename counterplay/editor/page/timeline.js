// Scrubbing and playing.
import { button, choice, iconButton, seconds } from "./controls.js";
import { h } from "./dom.js";

/** Stretches of the clip along a bar. Each is { first, last, kind }, in frames. */
export function lane(scene, stretches) {
  const percent = (frames) => `${(100 * Math.max(frames, 0)) / Math.max(scene.frames - 1, 1)}%`;
  const bars = stretches.map(({ first, last, kind }) =>
    h("span", { class: kind, style: `left: ${percent(first)}; width: ${percent(last - first)}` }),
  );
  return h("span.cp-lane", {}, bars);
}

export function timeline(editor, mode, previews) {
  const { scene, playhead, frame } = editor;
  const time = seconds(frame / scene.fps);
  const slider = h("input", {
    type: "range",
    min: 0,
    max: scene.frames - 1,
    value: frame,
    "aria-label": "Time",
    "aria-valuetext": time,
    oninput: ({ target }) => playhead.seek(target.valueAsNumber),
  });
  const [icon, name] = playhead.playing ? ["pause", "Pause"] : ["play", "Play the clip"];
  const sources = [
    [false, "Real"],
    [true, "What-if"],
  ];
  return h(
    "div.cp-timeline",
    {},
    iconButton(icon, `${name} (Space)`, () => playhead.toggle()),
    h("div.cp-scrubber", {}, lane(scene, mode.stretches()), slider),
    h("span.cp-time", {}, time),
    previews &&
      h(
        "div.cp-row",
        {},
        choice("Picture", sources, playhead.whatIf, (whatIf) => playhead.show(whatIf)),
        button("Preview", () => playhead.preview(), {
          class: "cp-primary",
          title: "Play the what-if from the start (P)",
        }),
      ),
  );
}
