// Polls the daemon, and keeps what it has seen since the page was opened.
import {call, getJson, getText} from "./api.js";
import {AppPanel} from "./app_panel.js";
import {showApps} from "./app_table.js";
import {ChartRow} from "./charts.js";
import {offerDeploying} from "./deploying.js";
import {asBytes, asNumber, asPercent, asTime, byId, element, notify, setBanner} from "./page.js";
import {parseScrape, readApp, readVm} from "./readings.js";

const pollInterval = 2000;  // milliseconds
const keptReadings = 300;

const vmCharts = new ChartRow(byId("vm-charts"), [
  {title: "Heap", format: asBytes, lines: {heap: "used"}, limit: "heapLimit"},
  {title: "Memory", format: asBytes, lines: {resident: "resident", metaspace: "Metaspace"}},
  {title: "CPU", format: asPercent, lines: {cpu: "of a core", paused: "paused"}},
  {title: "Collections a second", format: asNumber, lines: {collections: "all"}},
  {title: "Pauses", format: asTime, lines: {meanPause: "mean", p99Pause: "p99"}},
]);
const panel = new AppPanel(refresh);

let apps = [];
let histories = new Map();
let vmHistory = [];
let lastScrape;
let shownLeaks;

const withReading = (history, reading) => [...(history ?? []).slice(1 - keptReadings), reading];

function record(scrape) {
  histories = new Map(apps.map(({name, limits}) =>
      [name, withReading(histories.get(name), {...readApp(name, lastScrape, scrape), ...limitsOf(limits)})]));
  vmHistory = withReading(vmHistory, readVm(lastScrape, scrape));
  lastScrape = scrape;
}

const limitsOf = ({heap_bytes, metaspace_bytes, cpu_cores, request_seconds}) =>
    ({heap_bytes, metaspace_bytes, cpu_cores, request_seconds});

function show() {
  if (!lastScrape) return;
  const wanted = decodeURIComponent(location.hash.slice(1));
  const selected = histories.has(wanted) ? wanted : showApps(apps, histories)[0];
  if (selected && selected !== wanted) history.replaceState(null, "", `#${encodeURIComponent(selected)}`);
  showApps(apps, histories, selected);
  panel.show(apps.find(app => app.name === selected), histories.get(selected));
  vmCharts.draw(vmHistory);

  const {heap, heapLimit, connections} = vmHistory.at(-1);
  const running = apps.filter(app => app.state === "running").length;
  byId("summary").textContent = `${running} of ${apps.length} apps running · heap ${asBytes(heap)} of ` +
      `${asBytes(heapLimit)} · ${asNumber(connections)} connections`;
}

function showLeaks(leaks) {
  if (JSON.stringify(leaks) === shownLeaks) return;
  shownLeaks = JSON.stringify(leaks);
  const entries = leaks.reverse().map(({app, version, bytes, path, remedy, reclaimed}) => element(
      "div", {className: "leak"},
      element("h3", {}, `${app} version ${version} held ${asBytes(bytes)}${reclaimed ? ", since taken back" : ""}`),
      element("ol", {}, ...path.map(step => element("li", {}, step))),
      element("p", {}, remedy)));
  if (entries.length === 0) entries.push(element("p", {className: "hint"}, "No stopped version was held in memory."));
  byId("leaks").replaceChildren(...entries);
}

async function refresh() {
  try {
    const [listing, metrics, {leaks}] = await Promise.all([getJson("apps"), getText("metrics"), getJson("leaks")]);
    apps = listing.apps;
    record(parseScrape(metrics));
    showLeaks(leaks);
    setBanner("offline", "");
  } catch (error) {
    return setBanner("offline", `The daemon does not answer, so these figures are stale: ${error.message}`);
  }
  show();
}

async function poll() {
  await refresh();
  setTimeout(poll, pollInterval);
}

window.onhashchange = byId("filter").oninput = show;
byId("collect").onclick = () =>
    call("POST", "gc").then(() => notify("The heap is collected."), error => notify(error.message, true));
offerDeploying({
  isDeployed: name => histories.has(name),
  onDeployed: name => refresh().then(() => location.hash = encodeURIComponent(name)),
});
poll();
