// Alerts and events, with their clips and "That was wrong".
import { ask, button, byId, duration, element, when } from "./dom.js";

const ENDINGS = {
  over: "over",
  rose: "back on their feet",
  acknowledged: "acknowledged",
  left: "left the picture",
  lost: "lost from sight",
};

function evidence({ id, clip, snapshot }) {
  const picture = snapshot && `media/${id}.jpg`;
  if (!clip) return picture && element("img", { src: picture, alt: "The snapshot", loading: "lazy" });
  const options = { src: `media/${clip}.mp4`, controls: true, muted: true, playsInline: true };
  return element("video", picture ? { preload: "none", poster: picture, ...options } : options);
}

function correction(entry) {
  const row = element("div", { className: "row" });
  const offer = (note) => row.replaceChildren(button("That was wrong", choose), element("span", {}, note));
  const saved = (label) => (label ? `Saved as ${label}.` : "");
  function choose() {
    const options = entry.labels.map((label) => new Option(label === "unknown" ? "none of these" : label, label));
    const truth = element("select", {}, ...options);
    const save = () =>
      ask(`api/entries/${entry.id}/wrong`, {}, "POST", { label: truth.value }).then(
        ({ corrected }) => offer(saved(corrected)),
        (error) => offer(`Not saved: ${error.message}.`),
      );
    row.replaceChildren(element("label", {}, "It was ", truth), button("Save for training", save));
  }
  offer(saved(entry.corrected));
  return row;
}

function card(entry) {
  const open = entry.kind === "alert" && entry.ended === null;
  const place = [entry.camera, ...entry.zones].join(", ");
  const ending = entry.ended && `${ENDINGS[entry.reason]} after ${duration(entry.ended - entry.since)}`;
  return element(
    "li",
    { className: open ? "open" : "" },
    element("strong", {}, entry.name),
    ` in ${place}`,
    element("small", {}, [when(entry.since), open ? "still open" : ending].filter(Boolean).join(", ")),
    evidence(entry),
    entry.labels.length && correction(entry),
  );
}

export async function showHistory(kind, { left }) {
  async function showPage(query) {
    const { entries, more } = await ask(`api/${kind}`, query);
    if (left.aborted) return;
    byId("entries").append(...entries.map(card));
    byId("no-entries").hidden = byId("entries").hasChildNodes();
    byId("more").hidden = !more;
    byId("more").onclick = () => showPage({ before: entries.at(-1).time });
  }
  byId("entries").replaceChildren();
  left.onabort = () => byId("entries").replaceChildren(); // which also stops a clip
  await showPage({});
}
