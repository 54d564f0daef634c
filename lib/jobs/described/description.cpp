#include "jobs/described/description.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace jobflow::jobs {
namespace {

using json::at;

std::vector<std::string> read_texts(const json::Value& list) {
  std::vector<std::string> texts;
  for (const json::Value& text : json::items(list)) texts.emplace_back(json::text(text));
  return texts;
}

std::vector<model::StatusRule> read_rules(const json::Value& list) {
  std::vector<model::StatusRule> rules;
  for (const json::Value& rule : json::items(list)) {
    rules.push_back({std::string(json::text(at(rule, "condition"))), std::string(json::text(at(rule, "field"))),
                     read_texts(at(rule, "values"))});
  }
  return rules;
}

using UsedField = std::pair<std::string_view, bool>;

std::string_view first_used(std::span<const UsedField> fields) {
  const auto used = std::ranges::find(fields, true, &UsedField::second);
  return used == fields.end() ? "" : used->first;
}

}  // namespace

model::JobKind read_job_kind(const json::Value& object) {
  const json::Value& spec = at(object, "spec");
  model::KindDescription description{.pod_templates = read_texts(at(spec, "podTemplates")),
                                     .result_template = std::string(json::text(at(spec, "resultTemplate"))),
                                     .pod_label = std::string(json::text(at(spec, "podLabel"))),
                                     .running = read_rules(at(spec, "running")),
                                     .succeeded = read_rules(at(spec, "succeeded")),
                                     .failed = read_rules(at(spec, "failed"))};
  if (const auto length = json::integer(at(spec, "maxNameLength")))
    description.max_name_length = static_cast<std::size_t>(std::clamp<std::int64_t>(*length, 1, 63));
  if (!description.result_template.empty()) description.pod_templates.push_back(description.result_template);
  return {json::text(at(spec, "apiVersion")), json::text(at(spec, "kind")),
          std::make_shared<const model::KindDescription>(std::move(description))};
}

std::optional<model::FieldError> unsupported_field(const model::Flow& flow, const model::Step& step,
                                                   const model::JobKind& kind) {
  const model::StepShortForm& own = *step.short_form;
  const model::FlowShortForm& shared = *flow.spec.short_form;
  const auto need_result = std::to_array<UsedField>({{"script", !own.script.empty()},
                                                     {"outputFiles", !own.output_files.empty()},
                                                     {"outputs", !own.outputs.empty()},
                                                     {"artifacts", !own.artifacts.empty()}});
  const auto need_pods = std::to_array<UsedField>({{"container", !own.container.empty()},
                                                   {"env", !own.settings.env.empty()},
                                                   {"pod", !own.settings.pod.empty()},
                                                   {"inputs", !own.inputs.empty()},
                                                   {"topologyConstraint", !step.pack_domain.empty()},
                                                   {"spec.env", !shared.settings.env.empty()},
                                                   {"spec.pod", !shared.settings.pod.empty()},
                                                   {"spec.workspace", !shared.workspace.mount_path.empty()},
                                                   {"spec.topologyConstraint", !flow.spec.pack_domain.empty()}});
  const auto refuse = [&](std::string_view field, std::string_view lacking) {
    return model::FieldError{model::ErrorType::Forbidden, std::string(field), "",
                             fmt::format("the JobKind of {} has no {}", kind->kind, lacking)};
  };
  if (const std::string_view field = first_used(need_result);
      !field.empty() && kind->description->result_template.empty())
    return refuse(field, "resultTemplate");
  if (const std::string_view field = first_used(need_pods); !field.empty() && kind->description->pod_templates.empty())
    return refuse(field, "podTemplates");
  return std::nullopt;
}

const json::Value* result_template(const model::JobKind& kind, json::Value& spec) {
  const std::string_view path = kind->description->result_template;
  const std::vector<json::Value*> found = find_all(spec, path.substr(path.find('.') + 1));
  return !path.empty() && found.size() == 1 ? found.front() : nullptr;
}

std::vector<json::Value*> find_all(json::Value& root, std::string_view path) {
  std::vector<json::Value*> found = {&root};
  while (!path.empty()) {
    const std::string_view key = path.substr(0, path.find('.'));
    path.remove_prefix(std::min(key.size() + 1, path.size()));
    for (json::Value* holder : std::exchange(found, {})) {
      if (key != "*") {
        if (json::Value* inner = json::find(*holder, key)) found.push_back(inner);
      } else if (holder->IsObject()) {
        for (auto& member : holder->GetObject()) found.push_back(&member.value);
      } else {
        for (json::Value& item : json::items(*holder)) found.push_back(&item);
      }
    }
  }
  return found;
}

}  // namespace jobflow::jobs
