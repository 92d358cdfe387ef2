# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". A counter that gains 18 in 30 s is a pressure of 60%.
rule_files:
  - ../psiscope.rules.yml
evaluation_interval: 30s

tests:
  - name: only the unit that loses over a tenth to a limit, and only for as long as it does
    interval: 30s
    input_series:
      - series: psiscope_cause_seconds_total{instance="a",cgroup="/s.slice/web.service",state="cpu_some",kind="cpu-limit"}
        values: 0+18x10 180x10
      - series: psiscope_cause_seconds_total{instance="a",cgroup="/s.slice",state="cpu_some",kind="cpu-limit"}
        values: 0+18x20
      - series: psiscope_cause_seconds_total{instance="a",cgroup="/",state="cpu_some",kind="cpu-limit"}
        values: 0+18x20
      - series: psiscope_cause_seconds_total{instance="a",cgroup="/mild",state="mem_some",kind="memory-high"}
        values: 0+2x20
      - series: psiscope_cause_seconds_total{instance="a",cgroup="/busy",state="io_some",kind="io-wait"}
        values: 0+18x20
    alert_rule_test:
      - {eval_time: 1m, alertname: PsiscopeLimitThrottles}
      - eval_time: 4m
        alertname: PsiscopeLimitThrottles
        exp_alerts:
          - exp_labels:
              {severity: warning, instance: a, cgroup: /s.slice/web.service, state: cpu_some, kind: cpu-limit}
            exp_annotations:
              summary: /s.slice/web.service loses 60% of its time to cpu-limit
              description: "'psiscope timeline' on a says which limit to raise."
      - {eval_time: 8m, alertname: PsiscopeLimitThrottles}

  - name: a neighbour is named with its victim, and a restart of the recorder is no stall
    interval: 30s
    input_series:
      - series: psiscope_blame_seconds_total{instance="a",cgroup="/db",state="io_some",culprit="/backup"}
        values: 0+18x10
      - series: psiscope_blame_seconds_total{instance="a",cgroup="/db",state="cpu_some",culprit="/cron"}
        values: 900+1x4 0+1x5
    alert_rule_test:
      - eval_time: 4m
        alertname: PsiscopeNoisyNeighbour
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, cgroup: /db, state: io_some, culprit: /backup}
            exp_annotations:
              summary: /db loses 60% of its time behind /backup
              description: "'psiscope timeline' on a says what to change."

  - name: a file that goes stale or vanishes, but not a machine that is down
    interval: 30s
    input_series:
      - series: psiscope_last_sample_timestamp_seconds{instance="well",job="node"}
        values: 0+30x20
      - series: psiscope_last_sample_timestamp_seconds{instance="stale",job="node"}
        values: 0+30x4 120x15
      - series: psiscope_last_sample_timestamp_seconds{instance="vanished",job="node"}
        values: 0+30x4 stale
      - series: psiscope_last_sample_timestamp_seconds{instance="down",job="node"}
        values: 0+30x4 stale
      - series: up{instance="vanished",job="node"}
        values: 1x20
      - series: up{instance="down",job="node"}
        values: 1x4 0x15
    alert_rule_test:
      - {eval_time: 2m, alertname: PsiscopeRecorderStopped}
      - eval_time: 6m
        alertname: PsiscopeRecorderStopped
        exp_alerts:
          - exp_labels: {severity: warning, instance: stale, job: node}
            exp_annotations:
              summary: The flight recorder on stale has stopped
              description: See 'systemctl status psiscope-record' there.
          - exp_labels: {severity: warning, instance: vanished, job: node}
            exp_annotations:
              summary: The flight recorder on vanished has stopped
              description: See 'systemctl status psiscope-record' there.
