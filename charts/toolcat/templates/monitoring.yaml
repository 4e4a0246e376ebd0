{{- with .Values.monitoring.serviceMonitor }}
{{- if .enabled }}
{{- /* A Service of its own keeps the admin port off the gateway's, which may be a load balancer. */}}
apiVersion: v1
kind: Service
metadata:
  {{- include "toolcat.metadata" (list $ "metrics") | nindent 2 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    {{- include "toolcat.labels" $ | nindent 4 }}
  ports:
  - {name: admin, port: 9090, targetPort: admin}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "toolcat.metadata" (list $ "metrics") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "toolcat.componentLabels" (list $ "metrics") | nindent 6 }}
  endpoints:
  - port: admin
    interval: {{ .interval }}
    # Keeps a tenant's namespace label from becoming exported_namespace.
    honorLabels: true
    relabelings:
    - sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
      targetLabel: job
      replacement: toolcat-$1
      action: replace
{{- end }}
{{- end }}
{{- with .Values.monitoring.prometheusRule }}
{{- if .enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "toolcat.metadata" (list $ "alerts") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- $.Files.Get "files/alerts.yaml" | trim | nindent 2 }}
{{- end }}
{{- end }}
{{- with .Values.monitoring.dashboard }}
{{- if .enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "toolcat.metadata" (list $ "dashboard") | nindent 2 }}
    {{- with .labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
data:
  toolcat.json: |
    {{- $.Files.Get "files/dashboard.json" | trim | nindent 4 }}
{{- end }}
{{- end }}
