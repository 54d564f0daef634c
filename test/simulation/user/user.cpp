#include "simulation/user/user.hpp"

#include <algorithm>
#include <utility>

#include "simulation/user/manifests.hpp"

namespace jobflow::simulation {
namespace {

json::Document named(std::string_view name) {
  json::Document object;
  json::Editor(object).object("metadata").set("name", name);
  return object;
}

}  // namespace

User::User(Network& network, Cluster& cluster, Oracle& oracle, std::string flow_name)
    : network_(network),
      stage_(network.stage),
      dice_(stage_.dice),
      store_(network.store),
      cluster_(cluster),
      oracle_(oracle),
      author_(dice_, network.server.serves(Kind::VolcanoJob)),
      flow_name_(std::move(flow_name)) {
  unblock();
}

void User::apply(const Spec& spec) {
  spec_ = spec;
  const auto write = [&](json::Editor body) {
    write_spec(body.object("spec"), spec_, network_.server.install() == Install::Stock);
  };
  if (flow()) {
    store_.update(flow(), write);
  } else {
    json::Document body = named(flow_name_);
    write(json::Editor(body));
    store_.create(Kind::Flow, std::move(body));
  }
  oracle_.edited(*flow(), spec_);
  if (!stage_.tracing) return;
  stage_.trace("user", "applies generation {} of {} @{}: {}", flow()->generation, flow_name_, flow()->version,
               describe(spec_));
}

void User::create_flow() {
  if (network_.server.install() != Install::Stock) author_.use_added_fields();
  apply(author_.invent());
}

void User::edit_flow() {
  if (!flow()) return dice_.percent(50) ? apply(spec_) : create_flow();
  if (!flow()->deleting) apply(author_.edit(spec_));
}

void User::mend_flow() {
  if (!flow() || !flow()->deleting) apply(Author::mend(spec_));
}

void User::reorder_steps() {
  if (!flow() || flow()->deleting) return;
  Spec spec = spec_;
  std::ranges::reverse(spec.steps);
  apply(spec);
}

json::Document User::job_named_for(std::string_view step) const {
  return named(fmt::format("{}-{}", flow_name_, step));
}

ObjectPtr User::run_as_volcano(const Step& step) {
  json::Document body = job_named_for(step.name);
  json::Editor metadata = json::Editor(body).object("metadata");
  metadata.object("labels").set("volcano.sh/createdByJobFlow", fmt::format("{}.{}", the_namespace, flow_name_));
  metadata.append_object("ownerReferences")
      .set("apiVersion", "flow.volcano.sh/v1alpha1")
      .set("kind", "JobFlow")
      .set("name", flow_name_)
      .set("uid", flow()->uid)
      .set_flag("controller", true);
  write_template_spec(json::Editor(body).object("spec"), step.name);
  ObjectPtr job = store_.create(Kind::VolcanoJob, std::move(body));
  oracle_.inherited(job, step);
  stage_.trace("volcano", "creates {}", job->name);
  return job;
}

void User::leave_flow_of_volcano() {
  Spec spec = Author::mend(author_.invent());
  for (Step& step : spec.steps) step.definition.ttl.reset();
  apply(spec);
  if (network_.server.install() != Install::Stock) author_.use_added_fields();

  Names completed;
  for (const Step& step : spec.steps) {
    const bool ready = step.enough_targets([&](const std::string& target) { return contains(completed, target); });
    if (!ready || dice_.percent(15)) continue;
    const ObjectPtr job = run_as_volcano(step);
    if (dice_.percent(25)) continue;
    cluster_.end_job(job, "");
    completed.push_back(step.name);
    if (dice_.percent(30)) store_.remove(store_.refresh(*job));
  }
  store_.update(flow(), [&](json::Editor body) {
    json::Editor status = body.object("status");
    for (const std::string& step : completed) status.append("completedJobs", fmt::format("{}-{}", flow_name_, step));
    status.object("state").set("phase", completed.size() == spec.steps.size() ? "Succeed" : "Running");
  });
}

bool User::is_asked_to_approve() const {
  return flow() && flow()->text.find(R"("reason":"WaitingForApproval")") != std::string::npos;
}

void User::approve() {
  if (!is_asked_to_approve()) return;
  store_.update(flow(), [&](json::Editor body) {
    constexpr std::string_view key = "flow.volcano.sh/approved";
    std::string tokens(json::text(json::at(body.value(), "metadata", "annotations", key)));
    for (const json::Value& step : json::items(json::at(body.value(), "status", "steps"))) {
      const std::string token(json::text(json::at(step, "approval")));
      if (token.empty()) continue;
      tokens += "," + token;
      oracle_.approved(*flow(), std::string(json::text(json::at(step, "name"))), token);
    }
    body.object("metadata").object("annotations").set(key, tokens);
  });
  stage_.trace("user", "approves @{}", store_.version());
}

void User::label_flow() {
  if (!flow()) return;
  store_.update(flow(), [&](json::Editor body) {
    body.object("metadata").object("labels").set("touched", std::to_string(store_.version()));
  });
  stage_.trace("user", "labels the flow @{}", store_.version());
}

void User::delete_flow() {
  if (!flow()) return;
  const bool foreground = dice_.percent(40);
  stage_.trace("user", "deletes the flow{}", foreground ? " in the foreground" : "");
  store_.remove(flow(), foreground);
  if (!flow() && dice_.percent(70)) edit_flow();
}

void User::delete_job() {
  std::vector<ObjectPtr> jobs;
  for (const Kind kind : job_kinds) {
    for (const auto& [name, job] : store_.objects(kind)) jobs.push_back(job);
  }
  if (jobs.empty()) return;
  const ObjectPtr job = dice_.pick(jobs);
  stage_.trace("user", "deletes {}", job->name);
  Life& life = cluster_.life(*job);
  life.deleted_by_hand = true;
  life.killed_by_hand = life.killed_by_hand || life.alive();
  store_.remove(job, dice_.percent(40));
}

void User::upgrade_crds() {
  if (network_.server.install() != Install::Stock) return;
  stage_.trace("user", "applies manifests/volcano/crds");
  network_.server.replace_crds(Install::BesideVolcano);
  network_.close_watches(Kind::Flow);
  author_.use_added_fields();
}

void User::create_template(std::string_view name) {
  if (store_.find(Kind::Template, name)) return;
  json::Document body = named(name);
  write_template_spec(json::Editor(body).object("spec"), name);
  store_.create(Kind::Template, std::move(body));
}

void User::edit_template() {
  const ObjectPtr edited =
      store_.find(Kind::Template, spec_.steps.empty() ? shared_template : dice_.pick(spec_.steps).name);
  if (!edited) return;
  stage_.trace("user", "edits the template {}", edited->name);
  store_.update(edited, [&](json::Editor body) {
    body.object("spec").set("priorityClassName", fmt::format("edit-{}", store_.version()));
  });
  oracle_.template_edited(edited->name);
}

void User::delete_template() {
  const ObjectPtr deleted = store_.find(Kind::Template, dice_.pick(step_names));
  if (!deleted) return;
  stage_.trace("user", "deletes the template {}", deleted->name);
  store_.remove(deleted);
}

// The stranger may even carry the flow's label.
void User::take_name() {
  const Kind kind = network_.server.serves(Kind::VolcanoJob) ? Kind::VolcanoJob : Kind::BatchJob;
  json::Document body = job_named_for(step_names.at(dice_.below(5)));
  if (store_.find(kind, json::text(json::at(body, "metadata", "name")))) return;
  if (dice_.percent(50)) {
    json::Editor labels = json::Editor(body).object("metadata").object("labels");
    labels.set("volcano.sh/createdByJobFlow", fmt::format("{}.{}", the_namespace, flow_name_));
  }
  strangers_.push_back(store_.create(kind, std::move(body)));
  stage_.trace("user", "gives a stranger the name {}", strangers_.back()->name);
}

void User::unblock() {
  for (const std::string_view name : step_names) create_template(name);
  create_template(shared_template);
  for (const ObjectPtr& stranger : std::exchange(strangers_, {})) {
    stage_.trace("user", "deletes the stranger {}", stranger->name);
    if (const ObjectPtr present = store_.refresh(*stranger)) store_.remove(present);
  }
}

}  // namespace jobflow::simulation
