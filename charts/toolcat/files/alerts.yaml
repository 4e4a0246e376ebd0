# The jobs are toolcat-gateway and toolcat-operator, as the chart's ServiceMonitor names them.
groups:
- name: toolcat
  rules:
  - alert: ToolcatGatewayDown
    expr: absent(up{job="toolcat-gateway"} == 1)
    for: 2m
    labels: {severity: critical}
    annotations:
      summary: No gateway replica is up, so no catalog is served.
  - alert: ToolcatOperatorDown
    expr: absent(leader_election_master_status{job="toolcat-operator"} == 1)
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: No operator leads. Status, discovery and changes of Secrets wait.
  - alert: ToolcatWatchFailing
    expr: sum by (job, instance) (rate(toolcat_watch_failures_total[2m])) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.instance }} cannot follow the API server, and works from what it last saw."
  - alert: ToolcatRequestsFailing
    expr: >-
      sum by (namespace, catalog) (rate(toolcat_requests_total{outcome="error"}[5m]))
      / sum by (namespace, catalog) (rate(toolcat_requests_total[5m])) > 0.05
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "Over 5% of requests to the catalog {{ $labels.namespace }}/{{ $labels.catalog }} fail."
  - alert: ToolcatBackendFailing
    expr: >-
      sum by (namespace, backend) (rate(toolcat_backend_requests_total{outcome!="ok"}[5m]))
      / sum by (namespace, backend) (rate(toolcat_backend_requests_total[5m])) > 0.25
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "Over 25% of calls to the backend {{ $labels.namespace }}/{{ $labels.backend }} fail."
  - alert: ToolcatGatewayBusy
    # One namespace can take only half of a budget, so refusals begin there.
    expr: toolcat_budget_used / toolcat_budget_capacity > 0.4
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "{{ $labels.instance }} uses over 40% of its budget of {{ $labels.resource }}."
  - alert: ToolcatPanicked
    expr: increase(toolcat_panics_total[15m]) > 0
    labels: {severity: warning}
    annotations:
      summary: "A request panicked on {{ $labels.instance }}. Its log has the stack."
  - alert: ToolcatAdmissionFailing
    expr: sum(rate(toolcat_admission_reviews_total{outcome="error"}[5m])) > 0
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: The webhook cannot finish some reviews, and so denies them.
  - alert: ToolcatWebhookCertificateExpiring
    expr: (toolcat_webhook_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 86400
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: "The webhook's certificate on {{ $labels.instance }} expires within a week."
  - alert: ToolcatToolsDrifted
    expr: max by (namespace, backend, reason) (toolcat_drifted_tools) > 0
    for: 30m
    labels: {severity: info}
    annotations:
      summary: "The backend {{ $labels.namespace }}/{{ $labels.backend }} no longer matches its tools ({{ $labels.reason }})."
  - alert: ToolcatApprovalPending
    expr: max by (namespace, backend) (toolcat_discovery_pending_changes) > 0
    for: 1d
    labels: {severity: info}
    annotations:
      summary: "Changes of the backend {{ $labels.namespace }}/{{ $labels.backend }} await `toolcat approve`."
