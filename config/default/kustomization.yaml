# Installs what the chart installs with its default values. Point `images` at your registry.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- ../crd
- ../rbac
- ../manager
- ../webhook
images:
- name: localhost/toolcat
  newTag: dev
