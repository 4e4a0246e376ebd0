{{- $component := list . "operator" }}
{{- $operator := .Values.operator }}
{{- $name := include "toolcat.name" . }}
{{- $serviceURL := printf "%s://%s-gateway.$(POD_NAMESPACE).svc:%d" (include "toolcat.scheme" .) $name (int .Values.gateway.service.port) }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "toolcat.metadata" $component | nindent 2 }}
spec:
  replicas: {{ int $operator.replicas }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels:
      {{- include "toolcat.componentLabels" $component | nindent 6 }}
  template:
    {{- include "toolcat.pod" $component | nindent 4 }}
      terminationGracePeriodSeconds: {{ add $operator.drainDelaySeconds 25 }}
      containers:
      - {{ include "toolcat.container" $component | indent 8 | trim }}
        - --leader-elect=true
        - {{ printf "--public-url=%s" (default $serviceURL (include "toolcat.publicURL" .)) | quote }}
        - --webhook-configuration={{ $name }}
        {{- if .Values.webhook.certManager.enabled }}
        - --webhook-cert-dir=/tls
        {{- else }}
        - --ca-secret={{ $name }}-ca
        {{- end }}
        {{- with $operator.extraArgs }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - {name: webhook, containerPort: 9443}
        - {name: admin, containerPort: 9090}
      {{- if .Values.webhook.certManager.enabled }}
        volumeMounts:
        - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
      - name: tls
        secret: {secretName: {{ $name }}-webhook}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "toolcat.metadata" $component | nindent 2 }}
spec:
  selector:
    {{- include "toolcat.componentLabels" $component | nindent 4 }}
  ports:
  - {name: webhook, port: 443, targetPort: webhook, appProtocol: https}
