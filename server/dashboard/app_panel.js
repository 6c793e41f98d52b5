// The selected app: its plots, its actions, and its log, classes and threads.
import {appPath, call, getJson, getText} from "./api.js";
import {ChartRow} from "./charts.js";
import {asBytes, asNumber, asPercent, asTime, byId, element, notify, setBanner} from "./page.js";

const logLines = 500;

const plots = [
  {title: "Heap", format: asBytes, lines: {heap: "used", live: "live"}, limit: "heap_bytes"},
  {title: "Metaspace", format: asBytes, lines: {metaspace: "used"}, limit: "metaspace_bytes"},
  {title: "CPU", format: asPercent, lines: {cpu: "of a core"}, limit: "cpu_cores"},
  {title: "Requests a second", format: asNumber, lines: {requests: "all", errors: "5xx"}},
  {title: "Latency", format: asTime, lines: {median: "median", p99: "p99"}, limit: "request_seconds"},
];

const actions = {
  reload: {done: "is reloaded", isPossible: app => app.state === "running"},
  start: {done: "is started", isPossible: app => app.state !== "running"},
  stop: {done: "is stopped", isPossible: app => app.state !== "stopped", question: app => `Stop ${app.name}?`},
  rollback: {
    done: "is rolled back",
    isPossible: app => app.history.length > 0,
    question: app => `Return ${app.name} to version ${app.history.at(-1).number}? The present one is removed.`,
  },
  undeploy: {done: "is undeployed", isPossible: () => true, question: app => `Remove ${app.name} and its history?`},
};

function loaderTree([loader, ...children]) {
  const sources = element("ol", {}, ...loader.sources.map(source => element("li", {}, source)));
  const summary = element("summary", {}, element("b", {}, loader.name), sources.children.length > 0 ?
      ` (${sources.children.length})` : "");
  return element("div", {className: "loader"}, element("details", {open: children.length === 0}, summary, sources),
                 ...(children.length > 0 ? [loaderTree(children)] : []));
}

export class AppPanel {
  #charts = new ChartRow(byId("app-charts"), plots);
  #buttons = byId("app").querySelectorAll("[data-action]");
  #tab = "log";
  #app;

  constructor(onChange) {
    for (const button of this.#buttons) button.onclick = () => this.#act(button.dataset.action).then(onChange);
    for (const button of byId("tabs").children) button.onclick = () => this.#openTab(button.dataset.tab);
    byId("which").onsubmit = event => {
      event.preventDefault();
      this.#findClass(new FormData(event.target).get("class").trim());
    };
  }

  show(app, readings) {
    const isAnother = app?.name !== this.#app?.name || app?.version !== this.#app?.version;
    this.#app = app;
    byId("app").hidden = !app;
    if (!app) return;
    byId("app-name").textContent = app.name;
    const versions = app.versions.map(({number, state}) => `version ${number} ${state}`);
    byId("app-facts").textContent = [`at ${app.path}`, ...versions].join(" · ");
    setBanner("app-failure", app.failure);
    for (const button of this.#buttons) button.disabled = !actions[button.dataset.action].isPossible(app);
    this.#charts.draw(readings);
    if (isAnother) byId("origin").replaceChildren();
    if (isAnother || this.#tab === "log") this.#fillTab();
  }

  async #act(action) {
    const app = this.#app;
    const {done, question} = actions[action];
    if (question && !confirm(question(app))) return;
    notify(`${app.name}: ${action}…`);
    try {
      await (action === "undeploy" ? call("DELETE", appPath(app.name)) : call("POST", `${appPath(app.name)}/${action}`));
      notify(`${app.name} ${done}.`);
    } catch (error) {
      notify(error.message, true);
    }
  }

  #openTab(tab) {
    this.#tab = tab;
    for (const button of byId("tabs").children) {
      button.ariaPressed = button.dataset.tab === tab;
      byId(button.dataset.tab).hidden = button.dataset.tab !== tab;
    }
    this.#fillTab();
  }

  async #fillTab() {
    const [name, tab] = [this.#app.name, this.#tab];
    const contents = await this.#fetchTab(appPath(name), tab).catch(error => error.message);
    const view = byId(tab === "classes" ? "loaders" : tab);
    if (name !== this.#app?.name || contents === view.textContent) return;  // the latter keeps what is selected
    const follows = tab === "log" && view.scrollTop + view.clientHeight >= view.scrollHeight - 4;
    view.replaceChildren(contents);
    if (follows) view.scrollTop = view.scrollHeight;
  }

  async #fetchTab(path, tab) {
    if (tab === "classes") return loaderTree((await getJson(`${path}/loaders`)).loaders.reverse());
    return getText(tab === "log" ? `${path}/logs?tail=${logLines}` : `${path}/threads`);
  }

  async #findClass(name) {
    const place = ({loader, source}) => `${source}, through ${loader}`;
    const lines = await getJson(`${appPath(this.#app.name)}/classes/${encodeURIComponent(name)}`).then(
        origin => [`from ${place(origin)}`, ...origin.shadows.map(copy => `shadows the copy in ${place(copy)}`)],
        error => [error.message]);
    byId("origin").replaceChildren(...lines.map(line => element("li", {}, line)));
  }
}
