{{- range list "gateway" "operator" }}
{{- if (get $.Values .).disruptionBudget }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "toolcat.metadata" (list $ .) | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "toolcat.componentLabels" (list $ .) | nindent 6 }}
{{- end }}
{{- end }}
