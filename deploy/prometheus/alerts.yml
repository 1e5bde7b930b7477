# For a scrape job named curvet.
groups:
  - name: curvet
    rules:
      - alert: CurvetDown
        expr: up{job="curvet"} == 0 or absent(up{job="curvet"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Prometheus cannot reach curvetd.

      - alert: CurvetNotReady
        expr: curvet_ready == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: curvetd cannot sign. Its log says why.

      - alert: CurvetAlarm
        expr: curvet_alarm == 1
        labels: { severity: critical }
        annotations:
          summary: The clock jumped, the database lost changes, or a signature was faulty. The log says more.

      # A counter first appears at 1, which increase() does not see.
      - alert: CurvetInternalErrors
        expr: |
          sum by (job, instance, code) (
            increase(curvet_calls_total{code=~"INTERNAL|DATA_LOSS"}[10m]) > 0
            or (
              curvet_calls_total{code=~"INTERNAL|DATA_LOSS"} unless curvet_calls_total offset 10m
              and on (job, instance) curvet_ready offset 10m
            )
          )
        labels: { severity: critical }
        annotations:
          summary: Calls failed inside curvetd, or met a corrupt row. Its log says why.

      - alert: CurvetRefusingCalls
        expr: |
          sum by (job, instance) (rate(curvet_calls_total{code=~"RESOURCE_EXHAUSTED|UNAVAILABLE"}[5m]))
            / sum by (job, instance) (rate(curvet_calls_total[5m])) > 0.05
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 5% of calls meet a limit or are unavailable.

      - alert: CurvetSlowSigning
        expr: |
          histogram_quantile(0.99, sum by (job, instance, le) (
            rate(curvet_call_seconds_bucket{method="SigningService/Sign"}[5m]))) > 0.25
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 1% of signatures take more than 250 ms.

      - alert: CurvetQueueBacklog
        expr: curvet_queued_calls > 1000
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Over 1,000 calls wait for a thread.

      - alert: CurvetRefusingConnections
        expr: increase(curvet_refused_connections_total[5m]) > 0
        labels: { severity: warning }
        annotations:
          summary: A port is at limits.connections.

      - alert: CurvetDiskFilling
        expr: predict_linear(curvet_disk_free_bytes[1h], 6 * 3600) < curvet_disk_floor_bytes
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: At this rate, signing stops for lack of disk space within 6 hours.

      - alert: CurvetDiskLow
        expr: curvet_disk_free_bytes < 2 * curvet_disk_floor_bytes
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Free disk space is below twice the floor at which signing stops.

      - alert: CurvetCertificateExpiring
        expr: curvet_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: { severity: warning }
        annotations:
          summary: The TLS certificate expires within 14 days.
