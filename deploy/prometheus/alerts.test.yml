# Each case looks once when the alert must be quiet and once when it must fire. Samples are a minute apart.
rule_files: [alerts.yml]

tests:
  - name: no worker is ready
    interval: 1m
    input_series:
      - series: metagate_workers_ready{job="metagate", instance="a"}
        values: 2x9 0x9
      - series: metagate_workers_ready{job="metagate", instance="b"}
        values: 0x19
    alert_rule_test:
      - {alertname: MetagateNotServing, eval_time: 9m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateNotServing", alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{job="metagate", severity="critical"}', value: 1}]

  - name: nothing is scraped
    interval: 1m
    input_series:
      - series: metagate_workers_ready{job="metagate", instance="a"}
        values: 2x9 stale
    alert_rule_test:
      - {alertname: MetagateNotServing, eval_time: 9m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateNotServing", alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{job="metagate", severity="critical"}', value: 1}]

  - name: a replica stays down, after a restart that passes unremarked
    interval: 1m
    input_series:
      - series: up{job="metagate", instance="a"}
        values: 1 0 1x7 0x9
    alert_rule_test:
      - {alertname: MetagateReplicaDown, eval_time: 1m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateReplicaDown", alertstate="firing"})
        eval_time: 13m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="warning"}', value: 1}]

  - name: a worker stays away
    interval: 1m
    input_series:
      - series: metagate_workers{job="metagate", instance="a"}
        values: 2x19
      - series: metagate_workers_ready{job="metagate", instance="a"}
        values: 2x9 1x9
    alert_rule_test:
      - {alertname: MetagateWorkersUnready, eval_time: 14m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateWorkersUnready", alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="warning"}', value: 1}]

  - name: a third restart follows two
    interval: 1m
    input_series:
      - series: metagate_restarts_total{job="metagate", instance="a", process="worker"}
        values: 0x15 1 2x3 3x9
    alert_rule_test:
      - {alertname: MetagateProcessesRestarting, eval_time: 20m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateProcessesRestarting", alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{job="metagate", instance="a", process="worker", severity="warning"}', value: 1}]

  - name: slow decisions go from 0.5% to 5%, beside listings that are always slow
    interval: 1m
    input_series:
      - series: metagate_request_duration_seconds_count{job="metagate", instance="a", method="Decide"}
        values: 0+1000x40
      - series: metagate_request_duration_seconds_bucket{job="metagate", instance="a", method="Decide", le="0.01"}
        values: 0+995x20 20850+950x19
      - series: metagate_request_duration_seconds_count{job="metagate", instance="a", method="ListChildren"}
        values: 0+1000x40
      - series: metagate_request_duration_seconds_bucket{job="metagate", instance="a", method="ListChildren", le="0.01"}
        values: 0x40
    alert_rule_test:
      - {alertname: MetagateSlowDecisions, eval_time: 20m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateSlowDecisions", alertstate="firing"})
        eval_time: 35m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="warning"}', value: 1}]

  - name: internal errors begin, beside callers' own mistakes
    interval: 1m
    input_series:
      - series: metagate_requests_total{job="metagate", instance="a", method="Decide", code="ok"}
        values: 0+1000x30
      - series: metagate_requests_total{job="metagate", instance="a", method="Decide", code="invalid_argument"}
        values: 0+500x30
      - series: metagate_requests_total{job="metagate", instance="a", method="Decide", code="internal"}
        values: 0x15 20+20x14
    alert_rule_test:
      - {alertname: MetagateInternalErrors, eval_time: 15m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateInternalErrors", alertstate="firing"})
        eval_time: 25m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="critical"}', value: 1}]

  - name: shedding goes on, after one burst that passes unremarked
    interval: 1m
    input_series:
      - series: metagate_requests_shed_total{job="metagate", instance="a"}
        values: 0 50x13 60+10x14
    alert_rule_test:
      - {alertname: MetagateSheddingLoad, eval_time: 6m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateSheddingLoad", alertstate="firing"})
        eval_time: 22m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="warning"}', value: 1}]

  - name: the store goes away
    interval: 1m
    input_series:
      - series: metagate_store_reachable{job="metagate", instance="a"}
        values: 1x9 0x9
    alert_rule_test:
      - {alertname: MetagateStoreUnreachable, eval_time: 9m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateStoreUnreachable", alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="critical"}', value: 1}]

  - name: a replica stays behind after the store is back
    interval: 1m
    input_series:
      - series: metagate_store_reachable{job="metagate", instance="a"}
        values: 0x9 1x9
      - series: metagate_policy_lag_seconds{job="metagate", instance="a"}
        values: 0+60x19
    alert_rule_test:
      - {alertname: MetagatePolicyLagging, eval_time: 9m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagatePolicyLagging", alertstate="firing"})
        eval_time: 12m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="critical"}', value: 1}]

  - name: refused policy files are left as they are
    interval: 1m
    input_series:
      - series: metagate_policy_files_refused{job="metagate", instance="a"}
        values: 0x9 1x9
    alert_rule_test:
      - {alertname: MetagatePolicyFilesRefused, eval_time: 14m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagatePolicyFilesRefused", alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="warning"}', value: 1}]

  - name: one more audit record is lost
    interval: 1m
    input_series:
      - series: metagate_audit_records_dropped_total{job="metagate", instance="a"}
        values: 7x9 8x9
    alert_rule_test:
      - {alertname: MetagateAuditDropping, eval_time: 9m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateAuditDropping", alertstate="firing"})
        eval_time: 11m
        exp_samples: [{labels: '{job="metagate", instance="a", severity="critical"}', value: 1}]

  - name: a source keeps failing
    interval: 1m
    input_series:
      - series: metagate_mount_healthy{job="metagate", instance="a", mount="lake"}
        values: 1x9 0x9
    alert_rule_test:
      - {alertname: MetagateSourceFailing, eval_time: 14m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateSourceFailing", alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{job="metagate", instance="a", mount="lake", severity="warning"}', value: 1}]

  - name: a first import does not finish
    interval: 1m
    input_series:
      - series: metagate_mount_awaiting_tags{job="metagate", instance="a", mount="lake"}
        values: 1x19
    alert_rule_test:
      - {alertname: MetagateTagsNotImported, eval_time: 14m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateTagsNotImported", alertstate="firing"})
        eval_time: 16m
        exp_samples: [{labels: '{job="metagate", instance="a", mount="lake", severity="critical"}', value: 1}]

  - name: one door stays in shadow mode
    interval: 1m
    input_series:
      - series: metagate_shadow_mode{job="metagate", instance="a", door="trino"}
        values: 1x9
      - series: metagate_shadow_mode{job="metagate", instance="a", door="thrift"}
        values: 0x9
    alert_rule_test:
      - {alertname: MetagateShadowMode, eval_time: 4m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateShadowMode", alertstate="firing"})
        eval_time: 6m
        exp_samples: [{labels: '{job="metagate", instance="a", door="trino", severity="warning"}', value: 1}]

  - name: a job fails on one replica, and then the other stops succeeding
    interval: 1m
    input_series:
      - series: metagate_job_failures_total{job="metagate", instance="a", task="import_tags", mount="lake"}
        values: 0+1x200
      - series: metagate_job_last_success_timestamp_seconds{job="metagate", instance="a", task="import_tags", mount="lake"}
        values: 0x200
      - series: metagate_job_last_success_timestamp_seconds{job="metagate", instance="b", task="import_tags", mount="lake"}
        values: 0+60x100 6000x99
    alert_rule_test:
      - {alertname: MetagateJobFailing, eval_time: 150m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateJobFailing", alertstate="firing"})
        eval_time: 180m
        exp_samples: [{labels: '{job="metagate", task="import_tags", mount="lake", severity="warning"}', value: 1}]

  - name: lineage events wait longer and longer
    interval: 1m
    input_series:
      - series: metagate_ingestion_lag_seconds{job="metagate", instance="a"}
        values: 0+20x20
    alert_rule_test:
      - {alertname: MetagateIngestionLagging, eval_time: 13m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateIngestionLagging", alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{job="metagate", severity="warning"}', value: 1}]

  - name: a mount's last crawl grows old
    interval: 1m
    input_series:
      - series: metagate_crawl_age_seconds{job="metagate", instance="a", mount="lake"}
        values: 86100+60x10
    alert_rule_test:
      - {alertname: MetagateCrawlOverdue, eval_time: 4m, exp_alerts: []}
    promql_expr_test:
      - expr: sum without (alertname, alertstate) (ALERTS{alertname="MetagateCrawlOverdue", alertstate="firing"})
        eval_time: 7m
        exp_samples: [{labels: '{job="metagate", mount="lake", severity="warning"}', value: 1}]
