#include "unit/plan/scenario.hpp"

#include <algorithm>
#include <stdexcept>

#include "plan/observe/adopt.hpp"
#include "store/load_flow.hpp"
#include "support/flow_text.hpp"
#include "validate/validate.hpp"

namespace jobflow::plan {
namespace {

// Takes the text up to the next separator off the front.
std::string_view take(std::string_view& text, char separator) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

std::string step_yaml(std::string_view text) {
  std::string_view targets = take(text, '/');
  std::string fields = fmt::format("name: {}", take(targets, ':'));
  std::string depends_on = fmt::format("targets: [{}]", targets);
  while (!text.empty()) {
    const std::string_view word = take(text, '/');
    if (const std::size_t sign = word.find('='); sign != std::string_view::npos) {
      fields += fmt::format(", {}: {}", word.substr(0, sign), word.substr(sign + 1));
    } else if (word.starts_with('v')) {
      fields += fmt::format(", patch: {{jobSpec: {{queue: {}}}}}", word);
    } else if (word.starts_with('t')) {
      fields += fmt::format(", patch: {{jobSpec: {{ttlSecondsAfterFinished: {}}}}}", word.substr(1));
    } else if (word == "default") {
      fields += ", patch: {jobSpec: {queue: default}}";
    } else if (word == "Probe") {
      depends_on += ", probe: {tcpSocketList: [{port: 80}]}";
    } else if (word.starts_with('r')) {
      fields += fmt::format(", rerun: {}", word.substr(1));
    } else {
      depends_on += fmt::format(", {}: {}", word == "Any" ? "strategy" : "when", word);
    }
  }
  std::ranges::replace(fields, '`', ' ');
  return fmt::format("{{{}, dependsOn: {{{}}}}}", fields, depends_on);
}

model::Flow read_flow_text(std::string_view text, std::int64_t generation) {
  std::string steps;
  for (std::string_view graph = take(text, '|'); !graph.empty();) steps += step_yaml(take(graph, ' ')) + ",";
  return store::load_flow(
      testing::flow_with(fmt::format("flows: [{}], {}", steps, text), fmt::format("generation: {}", generation)), {});
}

std::optional<std::chrono::seconds> ttl_of(const model::Step& step) {
  if (step.patch.empty()) return std::nullopt;
  const auto seconds = json::integer(json::at(json::parse(step.patch), "ttlSecondsAfterFinished"));
  return seconds ? std::optional(std::chrono::seconds(*seconds)) : std::nullopt;
}

}  // namespace

void Scenario::play(std::string_view script) {
  constexpr int most_passes = 20;
  while (!script.empty()) {
    std::string_view command = take(script, ';');
    const std::string_view verb = take(command, ' ');
    obey(verb, command);
    actions_.clear();
    for (int passes = 0; flow_.meta.generation != 0 && pass(); ++passes) {
      if (passes == most_passes) throw std::runtime_error("the planner does not come to rest");
    }
  }
}

void Scenario::obey(std::string_view verb, std::string_view rest) {
  if (verb == "apply") {
    const auto approved = flow_.meta.approved;
    flow_ = read_flow_text(rest, flow_.meta.generation + 1);
    flow_.meta.approved = approved;
  } else if (verb == "approve") {
    approve(rest);
  } else if (verb == "revise") {
    ++templates_[std::string(rest)];
    planner_ = {};
  } else if (verb == "wait") {
    now_ += std::chrono::seconds(std::stoi(std::string(rest)));
  } else if (verb == "stall" || verb == "store") {
    stalled_ = verb == "stall";
  } else if (verb == "crash") {
    record_ = stored_;
    planner_ = {};
    stalled_ = false;
    passing_probes_.clear();
  } else if (verb == "listen") {
    for (const WantedProbe& probe : plan_.probes) passing_probes_.insert(probe.key);
    jobs_.mark_all_changed();
  } else if (verb == "lose") {
    stored_ = record_ = adopt(flow_, {}, jobs_);
    planner_ = {};
  } else if (verb == "delay") {
    delayed_step_ = rest;
  } else if (verb == "refuse") {
    record_.details(model::node_id(rest)).block = model::Sparse(model::Note{"CreateRefused", "over quota"});
  } else if (verb == "land") {
    delayed_step_.clear();
    jobs_.add(std::exchange(delayed_job_, std::nullopt).value());
  } else {
    while (!rest.empty()) change_job(verb, std::string(take(rest, ' ')));
  }
}

void Scenario::approve(std::string_view step) {
  model::ApprovalTokens tokens = *flow_.meta.approved;
  tokens.insert(token_of(step));
  flow_.meta.approved = model::Sparse(std::move(tokens));
}

const model::Job& Scenario::latest_job(std::string_view step) const {
  const auto node = nodes_.find(step);
  if (node == nodes_.end()) throw std::runtime_error(fmt::format("{} has no job", step));
  return jobs_.of(node->second).back();
}

const model::AttemptRecord& Scenario::attempt_of(std::string_view step) const {
  return *latest_job(step).started;
}

void Scenario::change_job(std::string_view verb, const std::string& step) {
  model::Job* job = &jobs_.change(latest_job(step));
  if (verb == "delete") {
    job->presence = model::Presence::Gone;
  } else if (verb == "fail") {
    job->phase = model::JobPhase::Failed;
    job->volcano_phase = "Failed";
    job->note = model::Sparse(model::Note{"DeadlineExceeded", "too slow"});
    findings_[job->node] = {job->attempt, model::Failure{*job->note}};
  } else if (verb == "queue" || verb == "admit") {
    job->in_queue = verb == "queue";
    job->phase = job->in_queue ? model::JobPhase::Pending : model::JobPhase::Running;
  } else if (verb == "succeed") {
    job->phase = model::JobPhase::Succeeded;
    job->volcano_phase = "Completed";
    model::TextMap outputs;
    for (const std::string& name : job->started->outputs) outputs[name] = job->name;
    if (!outputs.empty()) findings_[job->node] = {job->attempt, outputs};
  } else {
    throw std::runtime_error(fmt::format("{} is no command", verb));
  }
}

Inputs Scenario::inputs(std::span<const model::NodeId> changed) const {
  return {.flow = flow_,
          .jobs = jobs_,
          .launches = launches_,
          .passing_probes = passing_probes_,
          .changed = changed,
          .now = now_,
          .stored = stored_.revision(),
          .findings = &findings_,
          .templates = &templates_,
          .may_have_unseen_jobs = delayed_job_ && !delayed_step_.empty()};
}

model::Status Scenario::describe() const {
  return planner_.describe(inputs(), record_, plan_);
}

// Whether anything happened.
bool Scenario::pass() {
  const std::size_t noted = actions_.size();
  plan_ = planner_.pass(inputs(jobs_.take_changed()), record_);
  for (const Deletion& deletion : plan_.deletions) {
    note('-', *deletion.job);
    jobs_.change(*deletion.job).presence = model::Presence::Gone;
  }
  for (const Start& wanted : plan_.starts) start(wanted);
  const bool stores = !stalled_ && stored_.revision() != record_.revision();
  if (!stalled_) stored_ = record_;
  yields_ += plan_.wake == now_ ? 1 : 0;
  const bool again = stores || plan_.wake == now_ || actions_.size() != noted;
  if (!again && plan_.delete_flow) actions_ += "-flow";
  return again;
}

void Scenario::start(const Start& wanted) {
  const model::Step& step = flow_.spec.steps[wanted.step];
  const NextJob next = planner_.next_job(inputs(), record_, wanted.node);
  const auto attempt = std::make_shared<model::AttemptRecord>(next.attempt);
  const std::string name = next.item.empty() ? step.name : fmt::format("{}[{}]", step.name, next.item.front().text);
  nodes_[name] = wanted.node;
  model::Job job{.node = wanted.node,
                 .attempt = attempt->attempt,
                 .phase = model::JobPhase::Running,
                 .ttl = ttl_of(step),
                 .name = fmt::format("{}-{}", name, attempt->attempt),
                 .step = step.name,
                 .started = attempt,
                 .created = now_,
                 .tasks = {{.pods = 1}}};
  if (step.name != delayed_step_) {
    note('+', job);
    jobs_.add(std::move(job));
  } else if (!delayed_job_) {
    delayed_job_ = std::move(job);
  }
}

void Scenario::note(char sign, const model::Job& job) {
  actions_ += fmt::format("{}{}{}", actions_.empty() ? "" : " ", sign, job.name.substr(0, job.name.rfind('-')));
  if (job.attempt != 1) actions_ += fmt::format("#{}", job.attempt);
}

std::string Scenario::status() const {
  std::string text =
      fmt::format("{}{}:", model::to_string(record_.flow().phase), plan_.errors.empty() ? "" : ", not planned");
  for (const model::StepStatus& step : describe().steps) {
    const model::NodeRecord& node = record_[step.node];
    text += fmt::format(" {}={}{}", node.name, model::to_string(step.state), node.run.outdated ? "(outdated)" : "");
  }
  return text;
}

std::string Scenario::reason_of(model::StepIndex step) const {
  return describe().steps.at(step).note.reason;
}

std::string Scenario::token_of(std::string_view step) const {
  return describe().steps.at(record_.step_of(model::node_id(step)).value()).approval;
}

std::string Scenario::progress() const {
  model::ItemCounts all;
  for (const auto& [step, counts] : model::count_items(record_)) {
    all.done += counts.done;
    all.total += counts.total;
  }
  return fmt::format("{}/{}", all.done, all.total);
}

std::string Scenario::planned() const {
  const std::vector<model::Condition> conditions = describe().conditions;
  return std::ranges::find(conditions, "Planned", &model::Condition::type)->note.message;
}

Preview Scenario::preview_of(std::string_view spec) const {
  return preview(read_flow_text(spec, flow_.meta.generation + 1), {stored_}, {.jobs = &jobs_, .now = now_});
}

}  // namespace jobflow::plan
