{{- if .Values.webhook.certManager.enabled }}
{{- $name := include "toolcat.name" . }}
{{- $issuer := .Values.webhook.certManager.issuerRef }}
{{- if not $issuer }}
{{- /* The leaf gets a CA of its own, so that renewing it leaves caBundle as it is. */}}
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "toolcat.metadata" (list . "self-signed") | nindent 2 }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "toolcat.metadata" (list . "webhook-ca") | nindent 2 }}
spec:
  isCA: true
  commonName: {{ $name }}-webhook-ca
  secretName: {{ $name }}-webhook-ca
  duration: 87600h0m0s
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: {{ $name }}-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  {{- include "toolcat.metadata" (list . "webhook-ca") | nindent 2 }}
spec:
  ca: {secretName: {{ $name }}-webhook-ca}
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  {{- include "toolcat.metadata" (list . "webhook") | nindent 2 }}
spec:
  secretName: {{ $name }}-webhook
  dnsNames: [{{ $name }}-operator.{{ .Release.Namespace }}.svc]
  issuerRef:
    {{- default (dict "name" (print $name "-webhook-ca")) $issuer | toYaml | nindent 4 }}
{{- end }}
