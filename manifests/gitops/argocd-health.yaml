# Health checks for Argo CD. Merge them into its settings:
#
#   kubectl -n argocd patch configmap argocd-cm --patch-file manifests/gitops/argocd-health.yaml
data:
  resource.customizations.health.flow.volcano.sh_JobFlow: |
    local status = obj.status or {}
    local state = status.state or {}
    -- Volcano's stock CRD has no observedGeneration, and no conditions.
    if status.observedGeneration ~= nil and status.observedGeneration < obj.metadata.generation then
      return {status = "Progressing", message = "The operator has yet to see this spec"}
    end
    local holds = {}
    for _, condition in ipairs(state.conditions or status.conditions or {}) do
      if condition.status == "True" then
        holds[condition.type] = condition.message or ""
      elseif condition.type == "Planned" then
        return {status = "Degraded", message = condition.message or "The spec is invalid"}
      end
    end
    if holds.Stalled or state.phase == "Failed" then
      return {status = "Degraded", message = holds.Stalled or "The flow has failed"}
    end
    if state.phase == "Succeed" then return {status = "Healthy", message = "The flow has succeeded"} end
    if holds.Suspended then return {status = "Suspended", message = "The flow is suspended"} end
    for _, step in ipairs(status.steps or {}) do
      if step.approval then return {status = "Suspended", message = "Step " .. step.name .. " waits for approval"} end
    end
    return {status = "Progressing", message = holds.Blocked or status.progress or ""}
  resource.customizations.health.flow.volcano.sh_CronJobFlow: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "The operator has yet to see this spec"}
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.status ~= "True" then return {status = "Degraded", message = condition.message} end
    end
    if obj.spec.suspend then return {status = "Suspended", message = "The schedule is suspended"} end
    return {status = "Healthy", message = "Its next time is " .. (status.nextScheduleTime or "not known")}
