#include "unit/plan/scenario.hpp"

#include <algorithm>
#include <stdexcept>

#include "plan/describe/describe.hpp"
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
    if (word.starts_with('v')) {
      fields += fmt::format(", patch: {{jobSpec: {{queue: {}}}}}", word);
    } else if (word.starts_with('t')) {
      fields += fmt::format(", patch: {{jobSpec: {{ttlSecondsAfterFinished: {}}}}}", word.substr(1));
    } else if (word == "Probe") {
      depends_on += ", probe: {tcpSocketList: [{port: 80}]}";
    } else if (word.starts_with('r')) {
      fields += fmt::format(", rerun: {}", word.substr(1));
    } else {
      depends_on += fmt::format(", {}: {}", word == "Any" ? "strategy" : "when", word);
    }
  }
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
    flow_ = read_flow_text(rest, flow_.meta.generation + 1);
  } else if (verb == "wait") {
    now_ += std::chrono::seconds(std::stoi(std::string(rest)));
  } else if (verb == "stall" || verb == "store") {
    stalled_ = verb == "stall";
  } else if (verb == "crash") {
    record_ = stored_;
    stalled_ = false;
  } else if (verb == "delay") {
    delayed_step_ = rest;
  } else if (verb == "refuse") {
    record_.steps.at(record_.find(model::step_key(rest)).value()).block = model::Block{{"CreateRefused", "over quota"}};
  } else if (verb == "land") {
    delayed_step_.clear();
    jobs_.push_back(std::exchange(delayed_job_, std::nullopt).value());
  } else {
    while (!rest.empty()) change_job(verb, std::string(take(rest, ' ')));
  }
}

void Scenario::change_job(std::string_view verb, const std::string& step) {
  const auto job = std::ranges::find(jobs_.rbegin(), jobs_.rend(), step, &model::Job::step);
  if (job == jobs_.rend()) throw std::runtime_error(step + " has no job");
  if (verb == "delete") {
    job->presence = model::Presence::Gone;
  } else if (verb == "fail") {
    job->phase = model::JobPhase::Failed;
    job->note = {"DeadlineExceeded", "too slow"};
  } else if (verb == "succeed") {
    job->phase = model::JobPhase::Succeeded;
  } else {
    throw std::runtime_error(fmt::format("{} is no command", verb));
  }
}

// Whether anything happened.
bool Scenario::pass() {
  const std::size_t noted = actions_.size();
  plan_ = plan({.flow = flow_, .jobs = jobs_, .now = now_, .stored = stored_.revision}, record_);
  for (const Deletion& deletion : plan_.deletions) {
    note('-', *deletion.job);
    jobs_[deletion.job - jobs_.data()].presence = model::Presence::Gone;
  }
  for (const Start& wanted : plan_.starts) start(wanted);
  const bool stores = !stalled_ && stored_.revision != record_.revision;
  if (!stalled_) stored_ = record_;
  const bool again = stores || actions_.size() != noted;
  if (!again && plan_.delete_flow) actions_ += "-flow";
  return again;
}

void Scenario::start(const Start& wanted) {
  const model::StepRecord& step = record_.steps[wanted.step];
  model::Job job{.key = step.key,
                 .attempt = wanted.attempt.attempt,
                 .phase = model::JobPhase::Running,
                 .ttl = ttl_of(flow_.spec.steps[wanted.step]),
                 .name = fmt::format("{}-{}", step.name, wanted.attempt.attempt),
                 .step = step.name,
                 .started = std::make_shared<model::AttemptRecord>(wanted.attempt)};
  if (step.name != delayed_step_) {
    note('+', job);
    jobs_.push_back(std::move(job));
  } else if (!delayed_job_) {
    delayed_job_ = std::move(job);
  }
}

void Scenario::note(char sign, const model::Job& job) {
  actions_ += fmt::format("{}{}{}", actions_.empty() ? "" : " ", sign, job.step);
  if (job.attempt != 1) actions_ += fmt::format("#{}", job.attempt);
}

std::string Scenario::status() const {
  std::string text = fmt::format("{}{}:", model::to_string(record_.phase), plan_.errors.empty() ? "" : ", not planned");
  const std::vector<model::StepStatus> steps = describe_steps(flow_, record_, plan_);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const model::StepRecord& step = record_.steps[index];
    text += fmt::format(" {}={}{}", step.name, model::to_string(steps[index].state), step.outdated ? "(outdated)" : "");
  }
  return text;
}

std::string Scenario::reason_of(model::StepIndex step) const {
  return describe_steps(flow_, record_, plan_).at(step).note.reason;
}

std::string Scenario::planned() const {
  const std::vector<model::Condition> conditions = describe_conditions(flow_, record_, plan_, {}, now_);
  return std::ranges::find(conditions, "Planned", &model::Condition::type)->note.message;
}

Edit Scenario::preview_of(std::string_view spec) const {
  return preview(read_flow_text(spec, flow_.meta.generation + 1), stored_, {}, &jobs_);
}

}  // namespace jobflow::plan
