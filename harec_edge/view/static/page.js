// The login, the tabs, and the banners of open alerts.
import { showDay } from "./day.js";
import { ask, button, byId, element, sleep, visible, when } from "./dom.js";
import { showHistory } from "./history.js";
import { showLive } from "./live.js";
import { showZones } from "./zones.js";

const POLL_MS = 2000;
const TABS = {
  live: ["live-tab", showLive],
  alerts: ["history-tab", (context) => showHistory("alerts", context)],
  events: ["history-tab", (context) => showHistory("events", context)],
  day: ["day-tab", showDay],
  zones: ["zones-tab", showZones],
};

let leaving = new AbortController();
let current = "live";

async function logIn() {
  byId("login").hidden = false;
  await new Promise((done) => {
    byId("login").onsubmit = (event) => {
      event.preventDefault();
      ask("login", {}, "POST", { password: byId("password").value }).then(done, (error) => {
        byId("login-note").textContent = error.message;
      });
    };
  });
  byId("login").hidden = true;
}

function showTab(service) {
  const wanted = location.hash.slice(1);
  current = service && Object.hasOwn(TABS, wanted) ? wanted : "live";
  const [id, show] = TABS[current];
  leaving.abort();
  leaving = new AbortController();
  for (const section of document.querySelectorAll("section")) section.hidden = section.id !== id;
  for (const link of byId("tabs").children) link.setAttribute("aria-current", link.hash === `#${current}`);
  byId("status").textContent = "";
  byId("camera").hidden = byId("camera").length < 2 || id === "history-tab";
  show({ camera: byId("camera").value, service, left: leaving.signal }).catch((error) => {
    byId("status").textContent = error.message;
  });
}

function alarm(alert) {
  const acknowledge = () => ask(`api/entries/${alert.id}/acknowledge`, {}, "POST").then(showBanners);
  const words = element("span", {}, `${alert.camera}: ${alert.name} since ${when(alert.since)}`);
  return element("div", { className: "row alarm" }, words, button("Acknowledge", acknowledge));
}

let shown = null; // the ids of the open alerts
async function showBanners() {
  const now = await ask("api/now").catch((error) => {
    if (error.status === 401) location.reload();
    return { troubles: ["The service cannot be reached."] };
  });
  byId("troubles").replaceChildren(...now.troubles.map((text) => element("div", { className: "row" }, text)));
  const ids = now.alerts?.map((alert) => alert.id).join();
  if (ids === undefined || ids === shown) return;
  if (shown !== null && current === "alerts") showTab(true);
  shown = ids;
  byId("alarms").replaceChildren(...now.alerts.map(alarm));
}

const site = await ask("api/site").catch(async (error) => {
  if (error.status !== 401) throw error;
  await logIn();
  return ask("api/site");
});
byId("camera").append(...site.cameras.map((name) => new Option(name, name)));
byId("tabs").hidden = !site.service;
byId("camera").onchange = window.onhashchange = () => showTab(site.service);
showTab(site.service);
while (site.service) {
  await showBanners();
  await sleep(POLL_MS);
  await visible();
}
