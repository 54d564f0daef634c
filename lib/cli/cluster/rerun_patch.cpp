#include "cli/cluster/rerun_patch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace jobflow::cli {
namespace {

std::span<const json::Value> managers_of(const json::Value& object) {
  return json::items(json::at(object, "metadata", "managedFields"));
}

// Not the resourceVersion: on a large, busy flow a status write would come between every read and write.
std::string spec_tests(const json::Value& flow) {
  const auto test = [&](std::string_view field) {
    return fmt::format(R"({{"op":"test","path":"/metadata/{}","value":{}}})", field,
                       json::dump(json::at(flow, "metadata", field)));
  };
  return test("uid") + ',' + test("generation");
}

auto identity_of(const json::Value& entry) {
  return std::tuple(json::text(json::at(entry, "manager")), json::text(json::at(entry, "operation")),
                    json::text(json::at(entry, "subresource")));
}

bool is_ours(const json::Value& entry) {
  return json::text(json::at(entry, "manager")) == retry_manager;
}

bool owns_steps(const json::Value& entry) {
  return json::at(entry, "fieldsV1", "f:spec", "f:flows").IsObject();
}

}  // namespace

std::int64_t next_rerun(const model::Step& step, const std::optional<model::Record>& record) {
  const auto position = record ? record->find(model::step_key(step.name)) : std::nullopt;
  return std::max(step.rerun, position ? record->steps[*position].rerun : 0) + 1;
}

bool has_same_spec(const json::Value& flow, const json::Value& other) {
  return spec_tests(flow) == spec_tests(other);
}

std::string rerun_patch(const json::Value& flow, const std::vector<Rerun>& reruns) {
  std::string patch = '[' + spec_tests(flow);
  for (const Rerun& rerun : reruns) {
    patch += fmt::format(R"(,{{"op":"add","path":"/spec/flows/{}/rerun","value":{}}})", rerun.step, rerun.value);
  }
  return patch + ']';
}

std::optional<std::string> ownership_patch(const json::Value& before, const json::Value& latest) {
  if (std::ranges::none_of(managers_of(latest), is_ours)) return std::nullopt;
  std::vector<const json::Value*> entries;
  for (const json::Value& entry : managers_of(before)) {
    if (owns_steps(entry) && !is_ours(entry)) entries.push_back(&entry);
  }
  const std::vector<const json::Value*> owners = entries;
  for (const json::Value& entry : managers_of(latest)) {
    const auto replaces = [&](const json::Value* owner) { return identity_of(*owner) == identity_of(entry); };
    if (!is_ours(entry) && std::ranges::none_of(owners, replaces)) entries.push_back(&entry);
  }
  // An empty list would tell the server to stop tracking the object.
  if (entries.empty()) return std::nullopt;

  std::vector<std::string> texts;
  texts.reserve(entries.size());
  for (const json::Value* entry : entries) texts.push_back(json::dump(*entry));
  return fmt::format(R"([{},{{"op":"replace","path":"/metadata/managedFields","value":[{}]}}])", spec_tests(latest),
                     fmt::join(texts, ","));
}

}  // namespace jobflow::cli
