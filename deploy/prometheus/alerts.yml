# Each alert carries its runbook. Test a change with:  promtool test rules alerts.test.yml
groups:
  - name: metagate-serving
    rules:
      - alert: MetagateNotServing
        expr: sum by (job) (metagate_workers_ready) == 0 or absent(metagate_workers_ready{job="metagate"})
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No replica can decide, so engines are refusing queries.
          runbook: >-
            Ask a replica's /readyz. If it answers 200, the scrape is what fails: check the monitor token and TLS.
            If it answers 503, the store has been away for longer than store.max_outage: bring the store back, and
            the replicas recover unaided. If nothing answers, the log's last lines say why the server did not start.

      - alert: MetagateReplicaDown
        expr: up{job="metagate"} == 0
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."
          runbook: >-
            Read the target's error in Prometheus. A 401 or 403 means the monitor token is wrong. Otherwise read the
            replica's log and start it again, and check that the others are not shedding calls meanwhile.

      - alert: MetagateWorkersUnready
        expr: metagate_workers_ready < metagate_workers
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A worker of {{ $labels.instance }} is dead or unready.
          runbook: >-
            If a store alert fires too, follow that one. Otherwise the log says why the worker does not start, and
            the others carry its calls meanwhile.

      - alert: MetagateProcessesRestarting
        expr: increase(metagate_restarts_total[15m]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: A {{ $labels.process }} process of {{ $labels.instance }} keeps dying.
          runbook: >-
            The log says how each one ended. Unless it says the worker was stuck, SIGKILL is usually the memory limit:
            raise it, or lower server.workers or cache.max_size. Report a traceback as a bug.

      - alert: MetagateSlowDecisions
        expr: >-
          sum by (job, instance) (rate(metagate_request_duration_seconds_bucket{method=~"Decide|DecideStream", le="0.01"}[5m]))
          / sum by (job, instance) (rate(metagate_request_duration_seconds_count{method=~"Decide|DecideStream"}[5m]))
          < 0.99
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Over 1% of the decisions of {{ $labels.instance }} take more than 10 ms.
          runbook: >-
            Look for CPU throttling or a busy node, and give each worker a core. If metagate_policy_lag_seconds is
            above 0, calls are waiting for their min_revision: look at the store. Otherwise add workers or replicas.

      - alert: MetagateInternalErrors
        expr: >-
          sum by (job, instance) (rate(metagate_requests_total{code="internal"}[5m]))
          / sum by (job, instance) (rate(metagate_requests_total[5m]))
          > 0.001
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Over 0.1% of the calls to {{ $labels.instance }} fail inside Metagate.
          runbook: >-
            metagate_requests_total names the method, and the log has a traceback for each failure, with the call's
            request id. If it began with an upgrade, go back. Report the traceback as a bug.

      - alert: MetagateSheddingLoad
        expr: rate(metagate_requests_shed_total[2m]) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} is refusing calls as resource_exhausted."
          runbook: >-
            Find the method whose rate or latency rose. A slow source keeps calls in flight: fix it, or lower the
            mount's timeout. If the workers are short of CPU, add workers or replicas; raising server.max_in_flight
            then only makes the queue longer.

  - name: metagate-policy
    rules:
      - alert: MetagateStoreUnreachable
        expr: metagate_store_reachable == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach the store, and decides from its last policy."
          runbook: >-
            Writes fail, and revocations do not reach this replica. It refuses to decide once
            metagate_policy_lag_seconds passes store.max_outage, an hour by default. The log has the cause. Restore
            the database or the network; the replica recovers unaided.

      - alert: MetagatePolicyLagging
        expr: metagate_policy_lag_seconds > 10 and metagate_store_reachable == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} enforces an older policy than the store holds."
          runbook: >-
            It may still allow what was revoked. Compare metagate_policy_revision with metagate_store_revision. If
            the first is rising, the replica is catching up. If not, read its log and restart it.

      - alert: MetagatePolicyFilesRefused
        expr: metagate_policy_files_refused == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The policy files of {{ $labels.instance }} were refused, so their last change is not in force.
          runbook: >-
            The earlier policy still holds. The log and `metagate policy check` name the file and the line. Fix or
            revert the change; no restart is needed.

      - alert: MetagateAuditDropping
        expr: increase(metagate_audit_records_dropped_total[10m]) > 0
        labels: {severity: critical}
        annotations:
          summary: Decisions of {{ $labels.instance }} are missing from the audit.
          runbook: >-
            Decisions go on, and the lost records cannot be recovered. The volume of data_dir is full, read-only or
            too slow: free or grow it, or keep less audit. Note the period for whoever relies on the audit.

  - name: metagate-sources
    rules:
      - alert: MetagateSourceFailing
        expr: metagate_mount_healthy == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The source of {{ $labels.mount }} fails for {{ $labels.instance }}.
          runbook: >-
            Decisions are not affected. Reads are served stale up to the mount's max_stale, and then fail.
            `metagate mounts check` on the replica gives the source's error. Fix the source, the network or the
            credentials.

      - alert: MetagateTagsNotImported
        expr: metagate_mount_awaiting_tags == 1
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.mount }} answers unavailable until its tags are first imported."
          runbook: >-
            A large source may need longer. If metagate_job_failures_total rises for import_tags, the log of that
            replica has the source's error, which is often a missing permission to read tags.

      - alert: MetagateShadowMode
        expr: metagate_shadow_mode == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.door }} door of {{ $labels.instance }} allows everything.
          runbook: >-
            Shadow mode is for a cutover, while another authorizer still guards the engine. Silence this alert for
            that time. `metagate audit shadow` shows whom enforcing would affect; then set shadow to false.

      - alert: MetagateJobFailing
        expr: >-
          sum by (job, task, mount) (increase(metagate_job_failures_total[1h])) > 0
          and time() - max by (job, task, mount) (metagate_job_last_success_timestamp_seconds) > 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.task }} {{ $labels.mount }} has not succeeded on any replica for an hour."
          runbook: >-
            The log of the replica whose metagate_job_failures_total rises has the cause. Until import_tags succeeds,
            new tags in the source are not enforced. Until follow_renames does, a renamed table lacks its tags. Until
            prune does, the store grows.

      - alert: MetagateIngestionLagging
        expr: max by (job) (metagate_ingestion_lag_seconds) > 60
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Lineage events wait {{ $value | humanizeDuration }} to reach the graph.
          runbook: >-
            Impact is out of date, and tags reach new copies late. If metagate_job_failures_total rises for ingest, the
            log has the cause. Otherwise the background process lacks CPU: leave it a core that no worker fills.

      - alert: MetagateCrawlOverdue
        expr: min by (job, mount) (metagate_crawl_age_seconds) > 86400
        labels: {severity: warning}
        annotations:
          summary: No crawl has got through {{ $labels.mount }} for a day.
          runbook: >-
            Search and history are out of date for it. `metagate crawl --status` gives the problems. Raise this
            threshold if a mount's crawl is set to over 12 hours.
