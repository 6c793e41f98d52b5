groups:
  - name: insula-daemon
    rules:
      - alert: InsulaDown
        expr: up{job="insula"} < 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes."

      - alert: InsulaPausing
        expr: rate(insula_gc_pause_seconds_sum[5m]) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Collections pause {{ $labels.instance }} for {{ $value | humanizePercentage }} of the time."
          description: Find the app that allocates or holds most with "insula top", or raise vm.heap.

      - alert: InsulaHeapNearlyFull
        expr: >
          sum by (instance) (insula_app_live_bytes) / sum by (instance) (jvm_memory_max_bytes{area="heap"}) > 0.8
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The apps' live objects fill {{ $value | humanizePercentage }} of the heap of {{ $labels.instance }}."

      - alert: InsulaRunningOutOfFiles
        expr: process_open_fds{job="insula"} / process_max_fds > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has {{ $value | humanizePercentage }} of its file descriptors open."

      - alert: InsulaDeployFailed
        expr: increase(insula_deployments_total{result="failure"}[10m]) > 0
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} has refused a bundle. Its log says why."

      - alert: InsulaUnloadStuck
        expr: min_over_time(insula_unloads_pending[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "A stopped version is still in the memory of {{ $labels.instance }}."
          description: Run "insula leaks".

  - name: insula-apps
    rules:
      - alert: InsulaAppFailed
        expr: insula_app_failed > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.app }} is down, and nobody stopped it."
          description: Run "insula show {{ $labels.app }}".

      - alert: InsulaAppRestarting
        expr: increase(insula_app_restarts_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.app }} was restarted because it kept thrashing at a limit."

      - alert: InsulaAppHitsLimit
        expr: increase(insula_app_limit_hits_total{limit!="cpu"}[5m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.app }} has run into its limit on {{ $labels.limit }}."

      - alert: InsulaAppNearHeapLimit
        expr: insula_app_live_bytes / insula_app_heap_limit_bytes > 0.9
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.app }} holds {{ $value | humanizePercentage }} of its heap limit."

      - alert: InsulaAppThrottled
        expr: rate(insula_app_cpu_seconds_total[5m]) / insula_app_cpu_limit_cores > 0.9
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.app }} uses all the CPU that its limit allows."

      - alert: InsulaAppFailsRequests
        expr: >
          sum by (instance, app) (rate(insula_http_requests_total{code=~"5.."}[5m]))
          / sum by (instance, app) (rate(insula_http_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.app }} fails {{ $value | humanizePercentage }} of its requests."

      - alert: InsulaAppSlow
        expr: histogram_quantile(0.99, rate(insula_http_request_duration_seconds_bucket[5m])) > 2
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One request in a hundred to {{ $labels.app }} takes over {{ $value | humanizeDuration }}."
