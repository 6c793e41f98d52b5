// The table of apps, with those in trouble at the top.
import {asBytes, asNumber, asPercent, asTime, byId, element} from "./page.js";

const recentReadings = 5;
const nearLimit = 0.9;
const severities = ["bad", "warn", "good", "off"];

function diagnose({state, limits}, readings) {
  if (state === "failed" || state === "restarting") return ["bad", state];
  if (state !== "running") return [state === "stopped" ? "off" : "warn", state];
  const recent = readings.slice(-recentReadings);
  const now = readings.at(-1);
  const hit = recent.flatMap(reading => reading.limitsHit).at(-1);
  if (hit) return ["bad", `at its ${hit.replace("_", " ")} limit`];
  if (recent.some(reading => reading.errors > 0.05 * reading.requests)) return ["bad", "failing requests"];
  if (now.live > nearLimit * limits.heap_bytes) return ["warn", "near its heap limit"];
  if (now.metaspace > nearLimit * limits.metaspace_bytes) return ["warn", "near its metaspace limit"];
  return ["good", state];
}

function against(limit, value, format) {
  if (!limit || !Number.isFinite(value)) return [format(value)];
  const meter = element("meter", {max: limit, low: 0.75 * limit, high: nearLimit * limit, optimum: 0, value});
  return [meter, `${format(value)} of ${format(limit)}`];
}

function cellsOf({app, now, severity, verdict}) {
  const {limits} = app;
  return [
    [element("span", {className: `state ${severity}`, title: app.failure ?? ""}, verdict)],
    [String(app.version ?? "–")],
    against(limits.heap_bytes, now.heap, asBytes),
    against(limits.metaspace_bytes, now.metaspace, asBytes),
    against(limits.cpu_cores, now.cpu, asPercent),
    against(limits.threads, now.threads, asNumber),
    [asNumber(now.requests)],
    [asNumber(now.errors)],
    [asTime(now.p99)],
  ].map(contents => element("td", {}, ...contents));
}

// A row outlives a refresh, so that its link keeps the focus.
let rows = new Map();

function rowOf(name) {
  const href = `#${encodeURIComponent(name)}`;
  return rows.get(name) ??
      element("tr", {onclick: () => location.hash = href}, element("td", {}, element("a", {href}, name)));
}

// Returns the apps' names, the one in most trouble first.
export function showApps(apps, histories, selected) {
  const entries = apps.map(app => {
    const [severity, verdict] = diagnose(app, histories.get(app.name));
    return {app, now: histories.get(app.name).at(-1), severity, verdict};
  }).sort((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));

  const body = byId("apps").tBodies[0];
  rows = new Map(entries.map(({app}) => [app.name, rowOf(app.name)]));
  entries.forEach((entry, position) => {
    const row = rows.get(entry.app.name);
    while (row.cells.length > 1) row.deleteCell(1);
    row.append(...cellsOf(entry));
    row.hidden = !entry.app.name.toLowerCase().includes(byId("filter").value.toLowerCase());
    row.classList.toggle("selected", entry.app.name === selected);
    if (body.rows[position] !== row) body.insertBefore(row, body.rows[position] ?? null);
  });
  while (body.rows.length > entries.length) body.deleteRow(-1);
  byId("empty").hidden = apps.length > 0;
  return entries.map(({app}) => app.name);
}
