# SPDX-License-Identifier: GPL-2.0
# Alerts on the metrics of "psiscope record --all --metrics FILE". Name this file under rule_files.
groups:
  - name: psiscope
    rules:
      # A stall counts in every cgroup above too, so the root and the slices are left out.
      - alert: PsiscopeLimitThrottles
        expr: >
          rate(psiscope_cause_seconds_total{
            kind=~"cpu-limit|cpu-realtime-limit|memory-high|memory-max|swap-high|io-limit",
            cgroup!~"/|other|.*\\.slice"}[2m]) > 0.1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.cgroup }} loses {{ $value | humanizePercentage }} of its time
            to {{ $labels.kind }}
          description: "'psiscope timeline' on {{ $labels.instance }} says which limit to raise."

      - alert: PsiscopeNoisyNeighbour
        expr: rate(psiscope_blame_seconds_total{cgroup!="other"}[2m]) > 0.1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $labels.cgroup }} loses {{ $value | humanizePercentage }} of its time
            behind {{ $labels.culprit }}
          description: "'psiscope timeline' on {{ $labels.instance }} says what to change."

      # node_exporter goes on serving the last file. A scrape's own time is what that is held
      # against, so a machine that cannot be scraped does not fire this. The second part is for a
      # file that has vanished, as one in /run does at a reboot.
      - alert: PsiscopeRecorderStopped
        expr: >
          timestamp(psiscope_last_sample_timestamp_seconds)
            - psiscope_last_sample_timestamp_seconds > 60
          or (max_over_time(psiscope_last_sample_timestamp_seconds[1h])
            unless psiscope_last_sample_timestamp_seconds) and on (job, instance) up == 1
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "The flight recorder on {{ $labels.instance }} has stopped"
          description: "See 'systemctl status psiscope-record' there."
