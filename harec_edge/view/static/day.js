// A chart of one day: a column for each quarter of an hour, shared out among the states.
import { ask, byId, duration, element, shape, when } from "./dom.js";

const STATES = ["lying", "sitting", "standing", "walking", "away"];
const COLUMN_S = 900;
const TOP = 8; // in percent, leaving room for the alerts above and the hours below
const BOTTOM = 88;

function draw({ spent, alerts }, midnight, start, end) {
  const across = (time) => `${(100 * (time - start)) / (end - start)}%`;
  const columns = new Map();
  const totals = Object.fromEntries(STATES.map((state) => [state, 0]));
  for (const { time, state, seconds } of spent) {
    const key = time - ((time - start) % COLUMN_S);
    columns.set(key, { ...columns.get(key), [state]: (columns.get(key)?.[state] ?? 0) + seconds });
    totals[state] += seconds;
  }

  const shapes = [];
  for (let hour = 0; hour <= 24; hour += 3) {
    const x = across(new Date(midnight).setHours(hour) / 1000);
    shapes.push(shape("line", { x1: x, x2: x, y1: `${TOP}%`, y2: `${BOTTOM + 2}%` }));
    if (hour % 24 && hour % 6 === 0) shapes.push(shape("text", { x, y: "99%" }, `${hour}:00`));
  }
  for (const [time, column] of columns) {
    const whole = Math.max(COLUMN_S, Object.values(column).reduce((sum, seconds) => sum + seconds));
    let y = BOTTOM;
    for (const state of STATES.filter((each) => column[each])) {
      const height = ((BOTTOM - TOP) * column[state]) / whole;
      y -= height;
      const box = { x: across(time), width: across(start + COLUMN_S), y: `${y}%`, height: `${height}%` };
      const tip = shape("title", {}, `${when(time)}: ${state} ${duration(column[state])}`);
      shapes.push(shape("rect", { class: state, ...box }, tip));
    }
  }
  for (const { time, name } of alerts) {
    shapes.push(shape("circle", { cx: across(time), cy: "3%", r: 5 }, shape("title", {}, `${when(time)}: ${name}`)));
  }
  byId("chart").replaceChildren(...shapes);
  byId("totals").replaceChildren(
    ...STATES.map((state) => element("li", { className: state }, `${state} ${duration(totals[state])}`)),
    element("li", { className: "alerts" }, `alerts ${alerts.length}`),
  );
}

export async function showDay({ camera, left }) {
  const date = byId("date");
  date.value ||= new Date(Date.now() - 60000 * new Date().getTimezoneOffset()).toISOString().slice(0, 10);
  date.onchange = async () => {
    if (!date.value) return;
    // By the calendar, because a day has 23 or 25 hours when the clocks change.
    const midnight = new Date(`${date.value}T00:00`);
    const [start, end] = [midnight / 1000, new Date(midnight).setHours(24) / 1000];
    const day = await ask("api/day", { camera, start, end });
    if (!left.aborted) draw(day, midnight, start, end);
  };
  await date.onchange();
}
