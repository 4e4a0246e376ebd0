{{/* The stem of every object's name. It leaves room for the longest suffix within 63 characters. */}}
{{- define "toolcat.name" -}}
{{- ternary .Release.Name (printf "%s-toolcat" .Release.Name) (contains "toolcat" .Release.Name) | trunc 45 | trimSuffix "-" -}}
{{- end }}

{{- define "toolcat.labels" -}}
app.kubernetes.io/name: toolcat
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* The templates below take a list of the root context and a component, "gateway" or "operator". */}}

{{- define "toolcat.componentLabels" -}}
{{ include "toolcat.labels" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "toolcat.metadata" -}}
name: {{ include "toolcat.name" (first .) }}-{{ last . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels:
  {{- include "toolcat.componentLabels" . | nindent 2 }}
{{- end }}

{{/* What the pods of both Deployments share. */}}
{{- define "toolcat.pod" -}}
{{- $root := first . -}}
{{- $values := get $root.Values (last .) -}}
metadata:
  labels:
    {{- include "toolcat.componentLabels" . | nindent 4 }}
    {{- with $values.podLabels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
  {{- with $values.podAnnotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "toolcat.name" $root }}-{{ last . }}
  enableServiceLinks: false
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
  {{- with $root.Values.image.pullSecrets }}
  imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
  {{- end }}
  topologySpreadConstraints:
  {{- with $values.topologySpreadConstraints }}
  {{- toYaml . | nindent 2 }}
  {{- else }}
  {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
  - topologyKey: {{ . }}
    maxSkew: 1
    whenUnsatisfiable: ScheduleAnyway
    matchLabelKeys: [pod-template-hash]
    labelSelector:
      matchLabels:
        {{- include "toolcat.componentLabels" $ | nindent 8 }}
  {{- end }}
  {{- end }}
  {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $values $key }}
  {{- toYaml (dict $key .) | nindent 2 }}
  {{- end }}
  {{- end }}
{{- end }}

{{/* What the containers of both Deployments share. It ends inside args. */}}
{{- define "toolcat.container" -}}
{{- $root := first . -}}
{{- $values := get $root.Values (last .) -}}
{{- $image := $root.Values.image -}}
name: {{ last . }}
{{- if $image.digest }}
image: {{ printf "%s@%s" $image.repository $image.digest | quote }}
{{- else }}
image: {{ printf "%s:%s" $image.repository (default $root.Chart.AppVersion $image.tag) | quote }}
{{- end }}
imagePullPolicy: {{ $image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- with $values.resources }}
resources:
  {{- toYaml . | nindent 2 }}
{{- end }}
readinessProbe:
  httpGet: {path: /readyz, port: admin}
  periodSeconds: 2
  timeoutSeconds: 3
  failureThreshold: 5
livenessProbe:
  httpGet: {path: /healthz, port: admin}
  timeoutSeconds: 5
  failureThreshold: 6
terminationMessagePolicy: FallbackToLogsOnError
env:
- name: POD_NAMESPACE
  valueFrom: {fieldRef: {fieldPath: metadata.namespace}}
{{- if eq (last .) "gateway" }}
- name: POD_IP
  valueFrom: {fieldRef: {fieldPath: status.podIP}}
{{- end }}
{{- $overridden := list }}
{{- range $values.env }}{{ $overridden = append $overridden .name }}{{ end }}
{{- if and (dig "resources" "limits" "memory" "" $values) (not (has "GOMEMLIMIT" $overridden)) }}
- name: GOMEMLIMIT
  valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}
{{- end }}
{{- with $values.env }}
{{ toYaml . }}
{{- end }}
args:
- {{ last . }}
- --system-namespace=$(POD_NAMESPACE)
- --gateway-service={{ include "toolcat.name" $root }}-gateway
- --key-secret={{ include "toolcat.name" $root }}-key
- --drain-delay={{ int $values.drainDelaySeconds }}s
{{- with $root.Values }}
{{- include "toolcat.flags" (dict
  "watch-namespaces" .watchNamespaces
  "allow-nested-headers" .admission.allowNestedHeaders
  "sensitive-names" .admission.sensitiveNames
  "exempt-names" .admission.exemptNames
  "namespace-budget" .admission.namespaceBudget
  "allow-egress" .egress.allow
  "token-exchange-endpoints" .egress.tokenExchangeEndpoints) }}
{{- end }}
{{- end }}

{{/* Turns a map into flags, leaving out the empty ones. Helm reads numbers as floats, which would print as 1e+06. */}}
{{- define "toolcat.flags" -}}
{{- range $flag, $value := . }}
{{- with $value }}
- {{ printf "--%s=%s" $flag (kindIs "float64" . | ternary (int64 .) . | join ",") | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* Where clients outside the cluster reach the gateway; empty when that is not known. */}}
{{- define "toolcat.publicURL" -}}
{{- with .Values }}
{{- $host := "" }}
{{- if .ingress.enabled }}{{ $host = .ingress.host }}{{ else if .httpRoute.enabled }}{{ $host = first .httpRoute.hostnames }}{{ end }}
{{- if .publicURL }}{{ trimSuffix "/" .publicURL }}
{{- else if contains "*" $host }}{{ fail "set publicURL: a wildcard host does not say where clients connect" }}
{{- else if $host }}https://{{ $host }}
{{- end }}
{{- end }}
{{- end }}

{{- define "toolcat.scheme" -}}
{{ if .Values.gateway.tls.secretName }}https{{ else }}http{{ end }}
{{- end }}

{{- define "toolcat.resources" -}}
[mcpcatalogs, mcpbackends, mcptools, mcpprompts, mcpresources, completionpolicies]
{{- end }}
