const FRAME_INTERVAL_MS = 66;
const RETRY_MS = 1000;

const byId = (id) => document.getElementById(id);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const percent = (confidence) => `${Math.round(100 * confidence)}%`;

// Labels are the user's text, so they only ever go into textContent.
function list(id, lines) {
  const items = lines.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  byId(id).replaceChildren(...items);
}

function showStatus(status, fresh) {
  byId("status").textContent = status;
  byId("frame").classList.toggle("stale", !fresh);
}

function show({ image, status, people, events }) {
  if (image) byId("frame").src = image;
  showStatus(status, image);
  list("people", people.map((p) => (p.label ? `#${p.id} ${p.label} ${percent(p.confidence)}` : `#${p.id}`)));
  list("events", events.reverse().map((e) => `${(e.end ?? e.start).toFixed(1)} s: #${e.person_id} ${e.phase}s ${e.label}`));
}

for (;;) {
  // A hidden tab gets no animation frames, so it asks for nothing.
  await new Promise(requestAnimationFrame);
  const pause = sleep(FRAME_INTERVAL_MS);
  try {
    show(await (await fetch("view")).json());
  } catch {
    showStatus("stopped", false);
    await sleep(RETRY_MS);
  }
  await pause;
}
