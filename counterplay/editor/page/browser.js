// The entry for `counterplay edit`: requests travel over HTTP.
import { mount } from "./layout.js";

const GONE = "`counterplay edit` has stopped. Start it again: what you drew is kept in the scene's folder.";

async function send(request) {
  const response = await fetch("ask", { method: "POST", body: JSON.stringify(request) }).catch(() => null);
  if (!response?.ok) return { answer: { error: GONE }, pictures: [] };
  const [json, ...pictures] = unpacked(await response.arrayBuffer());
  return { answer: JSON.parse(new TextDecoder().decode(json)), pictures };
}

/** Each part comes after its length. */
function unpacked(buffer) {
  const parts = [];
  for (let at = 0; at < buffer.byteLength; at += 4 + parts.at(-1).length) {
    parts.push(new Uint8Array(buffer, at + 4, new DataView(buffer).getUint32(at)));
  }
  return parts;
}

const editor = mount(document.body, send);
editor.root.focus();
editor.watch(() => {
  const { scene, state } = editor;
  if (scene) document.title = `${state.saved ? "" : "• "}${state.file} · ${scene.name} · Counterplay`;
});
addEventListener("focus", () => editor.ask("look"));
