{{- $component := list . "gateway" }}
{{- $service := print (include "toolcat.name" .) "-gateway" }}
{{- $paths := list "/mcp" "/.well-known/oauth-protected-resource/mcp" }}
{{- with .Values.ingress }}
{{- if .enabled }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "toolcat.metadata" $component | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- if .tlsSecretName }}
  tls:
  - hosts: [{{ quote .host }}]
    secretName: {{ quote .tlsSecretName }}
  {{- end }}
  rules:
  - host: {{ quote .host }}
    http:
      paths:
      {{- range $paths }}
      - path: {{ . }}
        pathType: Prefix
        backend:
          service: {name: {{ $service }}, port: {name: mcp}}
      {{- end }}
{{- end }}
{{- end }}
{{- with .Values.httpRoute }}
{{- if .enabled }}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  {{- include "toolcat.metadata" $component | nindent 2 }}
  {{- with .annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  parentRefs: {{ toJson .parentRefs }}
  hostnames: {{ toJson .hostnames }}
  rules:
  - matches:
    {{- range $paths }}
    - path: {type: PathPrefix, value: {{ . }}}
    {{- end }}
    # Each call has its own deadline, and streams stay open.
    timeouts: {request: 0s}
    backendRefs:
    - {name: {{ $service }}, port: {{ int $.Values.gateway.service.port }}}
{{- end }}
{{- end }}
