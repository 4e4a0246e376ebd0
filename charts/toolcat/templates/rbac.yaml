{{- range $component := list "gateway" "operator" }}
{{- $account := printf "%s-%s" (include "toolcat.name" $) $component }}
{{- $tenants := include (printf "toolcat.rules.%s.tenants" $component) $ }}
{{- $cluster := include (printf "toolcat.rules.%s.cluster" $component) $ }}
{{- $system := include (printf "toolcat.rules.%s.system" $component) $ }}
{{- $grants := list
  (dict "name" $account "rules" (ternary (print $tenants "\n" $cluster) $cluster (empty $.Values.watchNamespaces)))
  (dict "name" $account "rules" $system "namespace" $.Release.Namespace) }}
{{- range $.Values.watchNamespaces }}
{{- $grants = append $grants (dict "name" (print $account "-tenant") "rules" $tenants "namespace" .) }}
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "toolcat.metadata" (list $ $component) | nindent 2 }}
{{- range $grants }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- $metadata := omit . "rules" | merge (dict "labels" (include "toolcat.componentLabels" (list $ $component) | fromYaml)) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- toYaml $metadata | nindent 2 }}
rules:
{{ .rules }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ .name }}}
subjects:
- {kind: ServiceAccount, name: {{ $account }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
