// Drawing zones and ignored areas. An area is {name, corners}, and an ignored one has no name.
import { ask, button, byId, element, shape } from "./dom.js";

const HINTS = {
  idle: "Draw a zone where people rest: a bed's mattress, a sofa's seat, a doorway's floor. Nobody is looked for in an ignored area.",
  drawing: "Tap the picture to add a corner, and drag a corner to move it. Then save.",
};

let areas = [];
let chosen = null;

const percent = (fraction) => `${100 * fraction}%`;
const note = (text) => (byId("zones-note").textContent = text);

function pointOf(event) {
  const { left, top, width, height } = byId("shapes").getBoundingClientRect();
  const tidy = (fraction) => Math.round(1000 * Math.min(Math.max(fraction, 0), 1)) / 1000;
  return [tidy((event.clientX - left) / width), tidy((event.clientY - top) / height)];
}

function drawShapes() {
  const outlines = areas.map(({ name, corners }) => shape("polygon", { points: corners.join(" "), class: name ? "" : "ignored" }));
  const names = areas
    .filter(({ name, corners }) => name && corners.length)
    .map(({ name, corners }) => {
      const middle = (axis) => percent(corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length);
      return shape("text", { x: middle(0), y: middle(1) }, name);
    });
  const handles = (chosen?.corners ?? []).map(([x, y], index) =>
    shape("circle", { cx: percent(x), cy: percent(y), r: 6, "data-index": index }),
  );
  const unit = shape("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, ...outlines);
  byId("shapes").replaceChildren(unit, ...names, ...handles);
  byId("undo").disabled = !chosen?.corners.length;
}

function choose(area) {
  chosen = area;
  const rows = areas.map((each) => {
    const remove = () => {
      areas = areas.filter((other) => other !== each);
      note("Not saved yet.");
      choose(null);
    };
    const name = element("span", {}, each.name ?? "Ignored area");
    const className = each === chosen ? "row chosen" : "row";
    return element("li", { className }, name, button("Edit", () => choose(each)), button("Delete", remove));
  });
  byId("areas").replaceChildren(...rows);
  byId("hint").textContent = chosen ? HINTS.drawing : HINTS.idle;
  byId("shapes").classList.toggle("drawing", Boolean(chosen));
  drawShapes();
}

function add(name) {
  const area = (name && areas.find((each) => each.name === name)) || { name, corners: [] };
  if (!areas.includes(area)) areas.push(area);
  choose(area);
  byId("board").scrollIntoView({ block: "nearest" });
}

function take({ zones, ignore }) {
  areas = [...Object.entries(zones).map(([name, corners]) => ({ name, corners })), ...ignore.map((corners) => ({ corners }))];
  choose(null);
}

async function save(camera) {
  const drawn = areas.filter(({ corners }) => corners.length);
  if (drawn.some(({ corners }) => corners.length < 3)) return note("An area needs at least three corners.");
  const zones = Object.fromEntries(drawn.filter(({ name }) => name).map(({ name, corners }) => [name, corners]));
  const ignore = drawn.filter(({ name }) => !name).map(({ corners }) => corners);
  try {
    take(await ask("api/areas", { camera }, "PUT", { zones, ignore }));
    note("Saved, and in use.");
  } catch (error) {
    note(`Not saved: ${error.message}`);
  }
}

byId("shapes").onpointerdown = (event) => {
  if (!chosen) return;
  const board = byId("shapes");
  const index = event.target.dataset.index ?? chosen.corners.push(pointOf(event)) - 1;
  board.setPointerCapture(event.pointerId);
  board.onpointermove = (move) => {
    chosen.corners[index] = pointOf(move);
    drawShapes();
  };
  board.onpointerup = board.onpointercancel = () => (board.onpointermove = null);
  note("Not saved yet.");
  drawShapes();
};
byId("new-zone").onsubmit = (event) => {
  event.preventDefault();
  const name = byId("zone-name").value.trim();
  if (name) add(name);
  event.target.reset();
};
byId("new-ignored").onclick = () => add();
byId("undo").onclick = () => {
  chosen.corners.pop();
  drawShapes();
};

export async function showZones({ camera, left }) {
  byId("save").onclick = null;
  const [saved, view] = await Promise.all([ask("api/areas", { camera }), ask("view", { camera })]);
  if (left.aborted) return;
  if (view.image) byId("backdrop").src = view.image;
  else byId("backdrop").removeAttribute("src");
  note(view.image ? "" : "The camera has given no picture yet.");
  byId("save").onclick = () => save(camera);
  take(saved);
}
