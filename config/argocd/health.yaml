# Teaches Argo CD the health of toolcat's kinds:
#   kubectl -n argocd patch configmap argocd-cm --patch-file config/argocd/health.yaml
# That replaces resource.customizations, the only key that takes wildcards. If you have one, merge this into it.
data:
  resource.customizations: |
    "toolcat.dev/*":
      health.lua: |
        local status = obj.status or {}
        local conditions = {}
        for _, condition in ipairs(status.conditions or {}) do
          conditions[condition.type] = condition
        end
        local ready = conditions.Ready
        if ready == nil or status.observedGeneration ~= obj.metadata.generation then
          return {status = "Progressing", message = "Waiting for the operator"}
        end
        local health = "Degraded"
        if ready.status == "True" then
          health = "Healthy"
        elseif obj.spec ~= nil and obj.spec.suspend then
          health = "Suspended"
        elseif ready.status == "Unknown" or conditions.Stalled == nil then
          -- What it refers to may come later in the same sync.
          health = "Progressing"
        end
        return {status = health, message = ready.reason .. ": " .. ready.message}
