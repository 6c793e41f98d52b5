// Rows of time series, drawn by Chart.js.
import {asBytes, element} from "./page.js";

const theme = name => getComputedStyle(document.documentElement).getPropertyValue(name).trim();
const shortestSpan = 30_000;  // milliseconds

function tickInPowersOfTwo(axis) {
  const step = 2 ** Math.ceil(Math.log2(Math.max(axis.max / 5, 1)));
  axis.ticks = Array.from({length: Math.floor(axis.max / step) + 1}, (_, n) => ({value: n * step}));
}

function chartOptions(format) {
  const grid = {color: theme("--line")};
  const clock = time => new Date(time).toLocaleTimeString("en-GB");
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: {mode: "index", intersect: false},
    elements: {line: {borderWidth: 1.5}, point: {radius: 0}},
    scales: {
      x: {type: "linear", grid, ticks: {callback: clock, maxTicksLimit: 3, maxRotation: 0, includeBounds: false}},
      y: {min: 0, grace: "5%", grid, ticks: {callback: value => format(value), maxTicksLimit: 5},
          afterBuildTicks: format === asBytes ? tickInPowersOfTwo : undefined},
    },
    plugins: {
      legend: {align: "end", labels: {boxWidth: 10, boxHeight: 2, filter: (item, data) => hasData(item, data)}},
      tooltip: {callbacks: {
        title: ([point]) => clock(point.parsed.x),
        label: point => `${point.dataset.label}: ${format(point.parsed.y)}`,
      }},
    },
  };
}

const hasData = (item, data) => data.datasets[item.datasetIndex].data.some(point => point.y !== null);

export class ChartRow {
  // A plot has a title, a format, and lines: the label of each, by its key in a reading. It may name a limit's key.
  constructor(container, plots) {
    Chart.defaults.color = theme("--faint");
    this.charts = plots.map(({title, format, lines, limit}) => {
      const canvas = element("canvas", {role: "img", ariaLabel: title});
      container.append(element("div", {}, element("h3", {}, title), element("div", {className: "plot"}, canvas)));
      const datasets = Object.entries(lines).map(([key, label], position) => {
        const color = theme(position === 0 ? "--accent" : "--warn");
        return {key, label, data: [], borderColor: color, backgroundColor: color, spanGaps: true};
      });
      if (limit) datasets.push({key: limit, label: "limit", data: [], borderColor: theme("--bad"), borderDash: [4, 3]});
      return new Chart(canvas, {type: "line", data: {datasets}, options: chartOptions(format)});
    });
  }

  draw(readings) {
    const end = readings.at(-1).time;
    for (const chart of this.charts) {
      for (const line of chart.data.datasets) {
        line.data = readings.map(each => ({x: each.time, y: Number.isFinite(each[line.key]) ? each[line.key] : null}));
      }
      Object.assign(chart.options.scales.x, {min: Math.min(readings[0].time, end - shortestSpan), max: end});
      chart.update();
    }
  }
}
