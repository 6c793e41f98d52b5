// Turns one scrape of /metrics and the one before it into the figures that the page shows.

// One app's samples, or the VM's.
class Samples {
  #byName = new Map();

  add(name, labels, value) {
    if (!this.#byName.has(name)) this.#byName.set(name, []);
    this.#byName.get(name).push({labels, value});
  }

  all(name) {
    return this.#byName.get(name) ?? [];
  }

  // Undefined if there is no such series.
  sum(name, wanted = () => true) {
    const samples = this.#byName.get(name);
    return samples?.reduce((total, {labels, value}) => wanted(labels) ? total + value : total, 0);
  }
}

export function parseScrape(text) {
  const scrape = {time: Date.now(), vm: new Samples(), apps: new Map()};
  for (const [, name, labelText, value] of text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)) {
    const pairs = (labelText ?? "").matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g);
    const labels = Object.fromEntries(Array.from(pairs, pair => pair.slice(1)));
    if (labels.app && !scrape.apps.has(labels.app)) scrape.apps.set(labels.app, new Samples());
    (scrape.apps.get(labels.app) ?? scrape.vm).add(name, labels, Number(value));
  }
  return scrape;
}

class Interval {
  constructor(before, now, seconds) {
    Object.assign(this, {before, now, seconds});
  }

  // A counter that has fallen belongs to a new version, which counts from 0.
  growth(name, wanted) {
    if (!this.before) return undefined;
    const from = this.before.sum(name, wanted) ?? 0;
    const to = this.now.sum(name, wanted) ?? 0;
    return to < from ? to : to - from;
  }

  rate(name, wanted) {
    return this.growth(name, wanted) / this.seconds;
  }

  // Interpolates within a bucket, as Prometheus's histogram_quantile does.
  quantile(histogram, share) {
    const rank = share * this.growth(`${histogram}_count`);
    if (!rank) return undefined;
    let below = {bound: 0, count: 0};
    for (const {labels: {le}} of this.now.all(`${histogram}_bucket`)) {
      if (le === "+Inf") break;
      const bucket = {bound: Number(le), count: this.growth(`${histogram}_bucket`, labels => labels.le === le)};
      if (bucket.count >= rank) {
        return below.bound + (bucket.bound - below.bound) * (rank - below.count) / (bucket.count - below.count);
      }
      below = bucket;
    }
    return below.bound;
  }
}

export function readApp(name, before, now) {
  const samples = now.apps.get(name) ?? new Samples();
  const interval = new Interval(before?.apps.get(name), samples, (now.time - before?.time) / 1000);
  return {
    time: now.time,
    heap: samples.sum("insula_app_heap_bytes"),
    live: samples.sum("insula_app_live_bytes"),
    metaspace: samples.sum("insula_app_metaspace_bytes"),
    threads: samples.sum("insula_app_threads"),
    cpu: interval.rate("insula_app_cpu_seconds_total"),
    requests: interval.rate("insula_http_requests_total"),
    errors: interval.rate("insula_http_requests_total", ({code}) => code >= 500),
    median: interval.quantile("insula_http_request_duration_seconds", 0.5),
    p99: interval.quantile("insula_http_request_duration_seconds", 0.99),
    limitsHit: samples.all("insula_app_limit_hits_total").map(({labels}) => labels.limit)
        .filter(limit => interval.growth("insula_app_limit_hits_total", labels => labels.limit === limit) > 0),
  };
}

export function readVm(before, now) {
  const interval = new Interval(before?.vm, now.vm, (now.time - before?.time) / 1000);
  const isHeap = ({area}) => area === "heap";
  return {
    time: now.time,
    heap: now.vm.sum("jvm_memory_used_bytes", isHeap),
    heapLimit: now.vm.sum("jvm_memory_max_bytes", isHeap),
    metaspace: now.vm.sum("jvm_memory_pool_used_bytes", ({pool}) => pool === "Metaspace"),
    resident: now.vm.sum("process_resident_memory_bytes"),
    connections: now.vm.sum("insula_http_connections"),
    cpu: interval.rate("process_cpu_seconds_total"),
    paused: interval.rate("insula_gc_pause_seconds_sum"),
    collections: interval.rate("jvm_gc_collection_seconds_count"),
    meanPause: interval.growth("insula_gc_pause_seconds_sum") / interval.growth("insula_gc_pause_seconds_count"),
    p99Pause: interval.quantile("insula_gc_pause_seconds", 0.99),
  };
}
