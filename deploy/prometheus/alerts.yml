groups:
  - name: tileward
    rules:
      - alert: TilewardDown
        expr: up{job="tileward"} == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} does not answer."

      - alert: TilewardTicksStopped
        expr: tileward_healthy == 0
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has stopped ticking."

      - alert: TilewardSavingFails
        expr: tileward_saving_failing == 1
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} cannot save. Its log says why."

      - alert: TilewardSavingLags
        expr: tileward_unsaved_seconds > 10
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} would lose over ten seconds in a crash."

      - alert: TilewardOutOfCluster
        expr: tileward_cluster_rejoining == 1
        for: 30s
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has lost the database, and runs no map."

      - alert: TilewardLostSession
        expr: increase(tileward_cluster_sessions_lost_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has had to stop its maps. Its log says why."

      - alert: TilewardMapsNotRunning
        expr: tileward_cluster_maps_waiting + tileward_cluster_maps_orphaned > 0
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} sees maps that no node runs."

      - alert: TilewardNodeDiffers
        expr: tileward_cluster_maps_differing > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has map files, rules or settings that are not the cluster's."

      - alert: TilewardSlowTicks
        expr: histogram_quantile(0.99, rate(tileward_tick_duration_seconds_bucket[5m])) * tileward_tick_rate_hertz > 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} overruns more than one tick in a hundred."

      - alert: TilewardHoldsJoins
        expr: tileward_load_level >= 2
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is overloaded, and lets nobody in."

      - alert: TilewardNearlyFull
        expr: tileward_connections > 0.9 * tileward_connections_limit
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} is near its limit of connections."

      - alert: TilewardScriptErrors
        expr: rate(tileward_script_errors_total[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has rules that keep failing."
