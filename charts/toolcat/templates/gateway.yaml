{{- $component := list . "gateway" }}
{{- $gateway := .Values.gateway }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "toolcat.metadata" $component | nindent 2 }}
spec:
  {{- if not $gateway.autoscaling.enabled }}
  replicas: {{ int $gateway.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  selector:
    matchLabels:
      {{- include "toolcat.componentLabels" $component | nindent 6 }}
  template:
    {{- include "toolcat.pod" $component | nindent 4 }}
      terminationGracePeriodSeconds: {{ add $gateway.drainDelaySeconds $gateway.drainTimeoutSeconds 5 }}
      containers:
      - {{ include "toolcat.container" $component | indent 8 | trim }}
        - --drain-timeout={{ int $gateway.drainTimeoutSeconds }}s
        - --pod-ip=$(POD_IP)
        {{- with include "toolcat.flags" (dict
          "public-url" (include "toolcat.publicURL" .)
          "trusted-proxies" $gateway.trustedProxies
          "max-concurrent-requests" $gateway.maxConcurrentRequests
          "max-bytes-in-flight" $gateway.maxBytesInFlight
          "max-streams" $gateway.maxStreams) }}
        {{- trim . | nindent 8 }}
        {{- end }}
        {{- if $gateway.tls.secretName }}
        - --tls-cert-file=/tls/tls.crt
        - --tls-key-file=/tls/tls.key
        {{- end }}
        {{- with $gateway.extraArgs }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        - {name: mcp, containerPort: 8080}
        - {name: peer, containerPort: 8443}
        - {name: admin, containerPort: 9090}
      {{- with $gateway.tls.secretName }}
        volumeMounts:
        - {name: tls, mountPath: /tls, readOnly: true}
      volumes:
      - name: tls
        secret: {secretName: {{ quote . }}}
      {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "toolcat.metadata" $component | nindent 2 }}
  {{- with $gateway.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $gateway.service.type }}
  selector:
    {{- include "toolcat.componentLabels" $component | nindent 4 }}
  ports:
  - name: mcp
    port: {{ int $gateway.service.port }}
    targetPort: mcp
    {{- with $gateway.service.nodePort }}
    nodePort: {{ int . }}
    {{- end }}
    appProtocol: {{ include "toolcat.scheme" . }}
{{- if $gateway.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "toolcat.metadata" $component | nindent 2 }}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ include "toolcat.name" . }}-gateway}
  minReplicas: {{ int $gateway.autoscaling.minReplicas }}
  maxReplicas: {{ int $gateway.autoscaling.maxReplicas }}
  metrics:
  - type: Resource
    resource:
      name: cpu
      target: {type: Utilization, averageUtilization: {{ int $gateway.autoscaling.targetCPUUtilization }}}
{{- end }}
