#include "controller/act/workspace_claim.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "controller/act/full_namespaces.hpp"
#include "jobs/jobs.hpp"
#include "model/names.hpp"
#include "model/step_result.hpp"

namespace jobflow::controller {
namespace {

constexpr std::size_t most_steps_named = 8;

// Empty for a failure that may pass by itself.
std::optional<model::Note> refusal_of(std::string_view subject, const kube::Response& reply) {
  if (reply.code < 400 || reply.code >= 500 || reply.code == 409 || reply.code == 429) return std::nullopt;
  return model::Note{std::string(create_refused),
                     fmt::format("The server refused {}: {}", subject, shorten(reply.message(), max_refusal_bytes))};
}

model::Note lost(const model::Metadata& flow, std::span<const std::string> steps, std::string_view other_uid) {
  const std::string remedy = other_uid.empty()
                                 ? "is gone. Restore it"
                                 : fmt::format(
                                       "was replaced. If it has their files, run `kubectl annotate --overwrite "
                                       "jobflow {} {}={}`. Otherwise delete it",
                                       flow.name, model::key::workspace_uid, other_uid);
  return {"WorkspaceLost",
          fmt::format("The claim {}, which finished steps wrote to, {}, or run them again on a new one with `kubectl "
                      "jobflow retry {} {}{} --all-items`",
                      model::workspace_claim_name(flow.name), remedy, flow.name,
                      fmt::join(steps.first(std::min(steps.size(), most_steps_named)), " "),
                      steps.size() > most_steps_named ? " ..." : "")};
}

}  // namespace

std::string WorkspaceClaim::name() const {
  return model::workspace_claim_name(context_.flow.meta.name);
}

// A flow without the annotation may have got its workspace by an edit, and then outdated runs never had it.
std::vector<std::string> WorkspaceClaim::steps_with_files() const {
  const model::Record& record = records_.record();
  std::set<std::string> steps;
  for (const model::NodeRecord& node : record.nodes()) {
    const bool has_files = !node.job.empty() || node.reason == model::cached_reason;
    const bool had_claim = has_files && (!node.run.outdated || !context_.flow.meta.workspace_uid.empty());
    if (node.state == model::NodeState::Succeeded && had_claim && !node.unlisted && record.in_spec(node.group))
      steps.insert(record[node.group].name);
  }
  return {steps.begin(), steps.end()};
}

bool WorkspaceClaim::ensure() {
  const model::Flow& flow = context_.flow;
  if (confirmed_ || flow.spec.short_form->workspace.claim.empty()) return true;
  if (busy_ || context_.wait_until(failing_.until())) return false;
  if (Slot slot = context_.take(context_.shared.lanes.housekeeping)) {
    busy_ = true;
    context_.send({.target = kube::claims.object(flow.meta.ns, name())}, std::move(slot),
                  [this](const kube::Response& reply, const Slot& held) { on_read(reply, held); });
  }
  return false;
}

void WorkspaceClaim::on_read(const kube::Response& reply, const Slot& slot) {
  const model::Flow& flow = context_.flow;
  if (flow.spec.short_form->workspace.claim.empty() || !records_.is_open()) return fail(std::nullopt);
  if (!reply.not_found()) return judge(reply, slot);
  if (const auto steps = steps_with_files(); !steps.empty()) return fail(lost(flow.meta, steps, ""));
  context_.send({.method = kube::Method::Post,
                 .target = kube::with_query(kube::claims.collection(flow.meta.ns), "fieldValidation", "Strict"),
                 .body = jobs::render_workspace_claim(flow)},
                slot, [this](const kube::Response& created, const Slot& held) { judge(created, held); });
}

void WorkspaceClaim::judge(const kube::Response& reply, const Slot& slot) {
  const model::Metadata& flow = context_.flow.meta;
  const json::Document claim = object_in(reply);
  const std::string_view uid = metadata_text(claim, "uid");
  if (uid.empty() || !records_.is_open()) return fail(refusal_of("claim " + name(), reply));
  if (!metadata_text(claim, "deletionTimestamp").empty())
    return fail(model::Note{"WorkspaceTaken", fmt::format("The claim {} is being deleted", name())});
  if (flow.workspace_uid == uid) return confirm();

  const std::optional<jobs::Owner> owner = jobs::owning_flow(claim);
  const bool is_own = owner && owner->uid == flow.uid;
  const std::vector<std::string> steps = steps_with_files();
  if (is_own && (flow.workspace_uid.empty() || steps.empty())) return remember(uid, slot);
  if (!steps.empty()) return fail(lost(flow, steps, uid));
  fail(model::Note{
      "WorkspaceTaken",
      fmt::format("The claim {} is not this flow's; delete it, or name it in workspace.claimName", name())});
}

void WorkspaceClaim::remember(std::string_view uid, const Slot& slot) {
  const model::Metadata& flow = context_.flow.meta;
  json::Document patch;
  json::Editor(patch).object("metadata").set("uid", flow.uid).object("annotations").set(model::key::workspace_uid, uid);
  context_.send({.method = kube::Method::Patch,
                 .target = flow_resource.object(flow.ns, flow.name),
                 .body = json::dump(patch),
                 .content_type = kube::media::merge_patch,
                 .accept = kube::media::metadata_only},
                slot, [this](const kube::Response& reply, const Slot& /*held*/) {
                  // The next try confirms it, once the cached flow has the annotation that results are compared with.
                  if (reply.ok()) return fail(std::nullopt);
                  fail(refusal_of(fmt::format("the annotation {}", model::key::workspace_uid), reply));
                });
}

void WorkspaceClaim::confirm() {
  confirmed_ = true;
  busy_ = false;
  obstacle_.reset();
  failing_.succeeded();
  context_.wake();
}

void WorkspaceClaim::fail(std::optional<model::Note> obstacle) {
  busy_ = false;
  obstacle_ = std::move(obstacle);
  failing_.failed(context_.now());
  context_.wake();
}

}  // namespace jobflow::controller
