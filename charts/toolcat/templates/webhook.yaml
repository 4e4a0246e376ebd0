{{- $name := include "toolcat.name" . }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ $name }}
  labels:
    {{- include "toolcat.labels" . | nindent 4 }}
  {{- if .Values.webhook.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/{{ $name }}-webhook
  {{- end }}
webhooks:
- name: validate.toolcat.dev
  admissionReviewVersions: [v1]
  failurePolicy: Fail
  sideEffects: None
  timeoutSeconds: {{ int .Values.webhook.timeoutSeconds }}
  # caBundle is injected. Naming it here would make every upgrade overwrite it.
  clientConfig:
    service:
      name: {{ $name }}-operator
      namespace: {{ .Release.Namespace | quote }}
      path: /validate
  {{- with .Values.watchNamespaces }}
  namespaceSelector:
    matchExpressions:
    - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }}}
  {{- end }}
  rules:
  - apiGroups: [toolcat.dev]
    apiVersions: [v1alpha1]
    operations: [CREATE, UPDATE]
    resources: {{ include "toolcat.resources" . }}
    scope: Namespaced
  # Lets the garbage collector edit finalizers and owners while the operator is down.
  matchConditions:
  - name: changes-what-is-judged
    expression: >-
      oldObject == null || object.metadata.generation != oldObject.metadata.generation ||
      object.metadata.?labels != oldObject.metadata.?labels ||
      object.metadata.?annotations != oldObject.metadata.?annotations
