# Each alert is quiet at first, and then fires. Samples are a minute apart.
rule_files: [alerts.yml]
tests:
  - name: CurvetDown
    interval: 1m
    input_series:
      - series: up{job="curvet"}
        values: 1 0 1 0 0 0
    alert_rule_test:
      - { alertname: CurvetDown, eval_time: 4m }
      - alertname: CurvetDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, job: curvet }
            exp_annotations:
              summary: Prometheus cannot reach curvetd.

  - name: CurvetNotReady
    interval: 1m
    input_series:
      - series: curvet_ready
        values: 1 0 1 0 0
    alert_rule_test:
      - { alertname: CurvetNotReady, eval_time: 3m }
      - alertname: CurvetNotReady
        eval_time: 4m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: curvetd cannot sign. Its log says why.

  - name: CurvetAlarm
    interval: 1m
    input_series:
      - series: curvet_alarm{alarm="clock_jump"}
        values: 0 0 1
    alert_rule_test:
      - { alertname: CurvetAlarm, eval_time: 1m }
      - alertname: CurvetAlarm
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, alarm: clock_jump }
            exp_annotations:
              summary: The clock jumped, the database lost changes, or a signature was faulty. The log says more.

  - name: CurvetInternalErrors
    interval: 1m
    input_series:
      - series: curvet_ready
        values: 1x20
      - series: curvet_calls_total{code="NOT_FOUND"}
        values: 0+9x20
      - series: curvet_calls_total{code="INTERNAL"}
        values: 3x20
      - series: curvet_calls_total{code="DATA_LOSS"}
        values: _x15 1x5
    alert_rule_test:
      - { alertname: CurvetInternalErrors, eval_time: 5m }
      - alertname: CurvetInternalErrors
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: critical, code: DATA_LOSS }
            exp_annotations:
              summary: Calls failed inside curvetd, or met a corrupt row. Its log says why.

  - name: CurvetRefusingCalls
    interval: 1m
    input_series:
      - series: curvet_calls_total{code="OK"}
        values: 0+100x30
      - series: curvet_calls_total{code="RESOURCE_EXHAUSTED"}
        values: 0+4x15 70+10x14
    alert_rule_test:
      - { alertname: CurvetRefusingCalls, eval_time: 15m }
      - alertname: CurvetRefusingCalls
        eval_time: 28m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Over 5% of calls meet a limit or are unavailable.

  - name: CurvetSlowSigning
    interval: 1m
    input_series:
      - series: curvet_call_seconds_bucket{method="SigningService/Sign",le="0.25"}
        values: 0+100x15 1590+90x19
      - series: curvet_call_seconds_bucket{method="SigningService/Sign",le="1"}
        values: 0+100x35
      - series: curvet_call_seconds_bucket{method="SigningService/Sign",le="+Inf"}
        values: 0+100x35
    alert_rule_test:
      - { alertname: CurvetSlowSigning, eval_time: 15m }
      - alertname: CurvetSlowSigning
        eval_time: 33m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: Over 1% of signatures take more than 250 ms.

  - name: CurvetQueueBacklog
    interval: 1m
    input_series:
      - series: curvet_queued_calls{queue="slow"}
        values: 4000 0 2000x5
    alert_rule_test:
      - { alertname: CurvetQueueBacklog, eval_time: 6m }
      - alertname: CurvetQueueBacklog
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning, queue: slow }
            exp_annotations:
              summary: Over 1,000 calls wait for a thread.

  - name: CurvetRefusingConnections
    interval: 1m
    input_series:
      - series: curvet_refused_connections_total{port="http"}
        values: 7x5 8
    alert_rule_test:
      - { alertname: CurvetRefusingConnections, eval_time: 5m }
      - alertname: CurvetRefusingConnections
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning, port: http }
            exp_annotations:
              summary: A port is at limits.connections.

  - name: CurvetDiskFilling
    interval: 1m
    input_series:
      - series: curvet_disk_free_bytes
        values: 10000x60 10000-50x60
      - series: curvet_disk_floor_bytes
        values: 500x120
    alert_rule_test:
      - { alertname: CurvetDiskFilling, eval_time: 70m }
      - alertname: CurvetDiskFilling
        eval_time: 120m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: At this rate, signing stops for lack of disk space within 6 hours.

  - name: CurvetDiskLow
    interval: 1m
    input_series:
      - series: curvet_disk_free_bytes
        values: 1000 1000 999 999
      - series: curvet_disk_floor_bytes
        values: 500x3
    alert_rule_test:
      - { alertname: CurvetDiskLow, eval_time: 2m }
      - alertname: CurvetDiskLow
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: Free disk space is below twice the floor at which signing stops.

  - name: CurvetCertificateExpiring
    interval: 1m
    input_series:
      - series: curvet_certificate_expiry_timestamp_seconds
        values: 1209900x10
    alert_rule_test:
      - { alertname: CurvetCertificateExpiring, eval_time: 4m }
      - alertname: CurvetCertificateExpiring
        eval_time: 6m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The TLS certificate expires within 14 days.
