// A job of any kind that a JobKind object describes.
#include <fmt/format.h>

#include <algorithm>

#include "jobs/built_in/fields.hpp"
#include "jobs/built_in/kind.hpp"
#include "jobs/described/description.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

// Most controllers name a Service or a host after the job.
NameRules name_rules(const model::JobKind& kind, const json::Value& /*spec*/) {
  const std::size_t longest = kind->description ? kind->description->max_name_length : max_pod_name_length;
  return {.suffix_length = max_pod_name_length - longest, .no_dots = true, .starts_with_letter = true};
}

std::vector<json::Value*> pod_templates(const model::JobKind& kind, json::Value& spec) {
  std::vector<json::Value*> pods;
  if (!kind->description) return pods;
  for (const std::string_view path : kind->description->pod_templates) {
    for (json::Value* pod : find_all(spec, path.substr(path.find('.') + 1))) {
      if (pod->IsObject() && std::ranges::count(pods, pod) == 0) pods.push_back(pod);
    }
  }
  return pods;
}

struct Match {
  std::string words;
  const json::Value& since;
};

std::optional<Match> match_field(const json::Value& object, const model::StatusRule& rule) {
  const json::Value* holder = nullptr;
  const json::Value* value = &object;
  for (const auto key : std::views::split(rule.field, '.')) {
    holder = value;
    value = &at(*holder, std::string_view(key.begin(), key.end()));
  }
  const std::string text = value->IsBool() || value->IsNumber() ? json::dump(*value) : read_name(*value);
  if (value->IsNull() || std::ranges::count(rule.values, text) == 0) return std::nullopt;
  // The cause of a failure mostly stands beside the field.
  std::string cause = note_from("", *holder).message;
  if (cause.empty()) cause = read_name(at(*holder, "errorMessage"));
  return Match{fmt::format("{} is {}{}{}", rule.field, text, cause.empty() ? "" : ": ", cause),
               at(*holder, "lastTransitionTime")};
}

std::optional<Match> first_match(const json::Value& object, std::span<const model::StatusRule> rules) {
  for (const model::StatusRule& rule : rules) {
    if (rule.condition.empty()) {
      if (auto match = match_field(object, rule)) return match;
    } else if (const json::Value* condition = true_condition(object, rule.condition)) {
      return Match{note_from("", *condition).message, at(*condition, "lastTransitionTime")};
    }
  }
  return std::nullopt;
}

void read_state(const json::Value& object, model::Job& job) {
  job.tasks.push_back({.pods = 1});
  // Its status does not count its pods in any known way.
  job.pods = model::PodReadiness::Unknown;
  const model::KindDescription* description = job.kind->description.get();
  if (description == nullptr) {
    set_phase(job, model::JobPhase::Pending);
    job.note = model::Sparse(model::Note{
        std::string(model::waiting::kind_not_described),
        fmt::format("No JobKind describes {} any more, so nothing tells when the job ends", job.kind->kind)});
  } else if (const auto failed = first_match(object, description->failed)) {
    set_phase(job, model::JobPhase::Failed, failed->since);
    job.note = model::Sparse(model::Note{std::string(model::failure::other), failed->words});
  } else if (const auto succeeded = first_match(object, description->succeeded)) {
    set_phase(job, model::JobPhase::Succeeded, succeeded->since);
  } else if (json::is_true(at(object, "spec", "suspend")) ||
             json::is_true(at(object, "spec", "runPolicy", "suspend"))) {
    set_phase(job, model::JobPhase::Pending);
    job.note = model::Sparse(suspension_note(object));
    job.in_queue = true;
  } else {
    const bool runs = description->running.empty() || first_match(object, description->running);
    set_phase(job, runs ? model::JobPhase::Running : model::JobPhase::Pending);
    if (!runs) job.pods = model::PodReadiness::Missing;
  }
}

}  // namespace

const Kind described_job = {.name_rules = name_rules, .pod_templates = pod_templates, .read_state = read_state};

}  // namespace jobflow::jobs
