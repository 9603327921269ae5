// The camera's picture, its people and its latest events.
import { ask, byId, list, sleep, visible, when } from "./dom.js";

const PREVIEW_INTERVAL_MS = 66;
const SERVICE_INTERVAL_MS = 150;
const EVENTS_INTERVAL_MS = 2000;
const RETRY_MS = 1000;
const SEEING = ["ok", "calibrating", "no-signal"];

function showStatus(status) {
  byId("status").textContent = status;
  byId("frame").classList.toggle("stale", !SEEING.includes(status));
}

function describe({ id, label, confidence, posture, zones }) {
  const action = label && `${label} ${Math.round(100 * confidence)}%`;
  const details = [action, posture !== label && posture, zones.length && `in ${zones.join(", ")}`];
  return `#${id} ${details.filter(Boolean).join(", ")}`;
}

async function followEvents(camera, left) {
  while (!left.aborted) {
    const { entries } = await ask("api/events", { camera }).catch(() => ({ entries: [] }));
    if (!left.aborted) list("recent", entries.slice(0, 8).map((event) => `${when(event.time)} ${event.name}`));
    await sleep(EVENTS_INTERVAL_MS);
    await visible();
  }
}

export async function showLive({ camera, service, left }) {
  byId("frame").removeAttribute("src");
  if (service) followEvents(camera, left);
  while (!left.aborted) {
    const pause = sleep(service ? SERVICE_INTERVAL_MS : PREVIEW_INTERVAL_MS);
    const view = await ask("view", { camera }).catch(() => null);
    if (left.aborted) return;
    showStatus(view?.status ?? "stopped");
    if (!view) await sleep(RETRY_MS);
    if (view?.image) byId("frame").src = view.image;
    list("people", view?.people.map(describe) ?? []);
    if (view && !service) {
      const line = (e) => `${(e.end ?? e.start).toFixed(1)} s: #${e.person_id} ${e.phase}s ${e.label}`;
      list("recent", view.events.reverse().map(line));
    }
    await pause;
    await visible();
  }
}
