{{- if .Values.crds.install }}
{{- /* Deleting a CRD deletes every object of its kind, so neither Helm nor Argo CD may. */}}
{{- $keep := "\n    helm.sh/resource-policy: keep\n    argocd.argoproj.io/sync-options: Delete=false,Prune=false" }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{ $.Files.Get $path | replace "\n  annotations:" (print "\n  annotations:" $keep) }}
{{- end }}
{{- end }}
