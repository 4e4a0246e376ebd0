{{- if .Values.rbac.aggregate }}
{{- range $role, $verbs := dict "view" "[get, list, watch]" "edit" "[create, update, patch, delete, deletecollection]" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "toolcat.name" $ }}-{{ $role }}
  labels:
    {{- include "toolcat.labels" $ | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
rules:
- apiGroups: [toolcat.dev]
  resources: {{ include "toolcat.resources" $ }}
  verbs: {{ $verbs }}
{{- end }}
{{- end }}
