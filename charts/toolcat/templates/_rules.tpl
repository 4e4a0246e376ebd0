{{/*
Each component has three sets of permissions: "tenants" holds in every watched namespace,
"cluster" is for kinds that have no namespace, and "system" holds in the release's own.
*/}}

{{- /* The gateway faces untrusted traffic. It writes nothing, and reads no tenant's Secret. */}}
{{- define "toolcat.rules.gateway.tenants" -}}
- apiGroups: [toolcat.dev]
  resources: {{ include "toolcat.resources" . }}
  verbs: [list, watch]
- apiGroups: [""]
  resources: [configmaps, services]
  verbs: [list, watch]
{{- end }}

{{- define "toolcat.rules.gateway.cluster" -}}
- apiGroups: [""]
  resources: [namespaces]
  {{- with .Values.watchNamespaces }}
  resourceNames: {{ toJson . }}
  {{- end }}
  verbs: [list, watch]
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
# With the cluster's public keys, a forged token costs no TokenReview.
- nonResourceURLs: [/openid/v1/jwks]
  verbs: [get]
{{- end }}

{{- define "toolcat.rules.gateway.system" -}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list, watch]
{{- end }}

{{- define "toolcat.rules.operator.tenants" -}}
- apiGroups: [toolcat.dev]
  resources: {{ include "toolcat.resources" . }}
  verbs: [get, list, watch]
- apiGroups: [toolcat.dev]
  resources:
  {{- range include "toolcat.resources" . | fromYamlArray }}
  - {{ . }}/status
  {{- end }}
  - mcpbackends/finalizers # To own what discovery makes.
  verbs: [update]
# Discovery. Catalogs, backends and policies stay beyond the operator's reach.
- apiGroups: [toolcat.dev]
  resources: [mcptools, mcpprompts, mcpresources]
  verbs: [create, update, patch, delete]
# A backend's list is kept in these while it waits for approval.
- apiGroups: [apps]
  resources: [controllerrevisions]
  verbs: [list, create, delete]
# RBAC cannot select by label. The operator asks only for labelled Secrets and ConfigMaps.
- apiGroups: [""]
  resources: [secrets, configmaps, services]
  verbs: [list, watch]
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create, patch]
{{- end }}

{{- define "toolcat.rules.operator.cluster" -}}
- apiGroups: [""]
  resources: [namespaces]
  {{- with .Values.watchNamespaces }}
  resourceNames: {{ toJson . }}
  {{- end }}
  verbs: [get, list, watch]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
- apiGroups: [authentication.k8s.io]
  resources: [selfsubjectreviews]
  verbs: [create]
{{- if not .Values.webhook.certManager.enabled }}
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingwebhookconfigurations]
  resourceNames: [{{ include "toolcat.name" . }}]
  verbs: [get, list, watch, update]
{{- end }}
{{- end }}

{{- define "toolcat.rules.operator.system" -}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, list, watch, create, update, delete]
# This Service owns the copies of Secrets, so that uninstalling removes them.
- apiGroups: [""]
  resources: [services]
  resourceNames: [{{ include "toolcat.name" . }}-gateway]
  verbs: [get]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, create, update]
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- end }}
