#include "store/step_result.hpp"

#include "model/names.hpp"
#include "store/fields.hpp"

namespace jobflow::store {
namespace {

constexpr std::string_view attempt_annotation = "flow.volcano.sh/last-attempt";

}  // namespace

std::string encode_result(const model::StepResult& result) {
  json::Writer out;
  out.text("apiVersion", model::flow_group_version);
  out.text("kind", "StepResult");
  out.object("metadata", [&] {
    out.text("name", result.key);
    out.object("annotations", [&] { out.text(attempt_annotation, result.attempt); });
  });
  out.object("spec", [&] {
    out.text("flow", result.flow);
    out.text("step", result.step);
    write_time(out, "time", result.time);
    write_time(out, "expires", std::chrono::ceil<std::chrono::seconds>(result.expires));
    write_products(out, result.outputs);
  });
  return out.finish();
}

std::optional<model::StepResult> decode_result(const json::Value& object) {
  const json::Value& spec = json::at(object, "spec");
  const auto time = read_time(json::at(spec, "time"));
  const auto expires = read_time(json::at(spec, "expires"));
  if (!time || !expires) return std::nullopt;
  return model::StepResult{.key = text_at(json::at(object, "metadata"), "name"),
                           .outputs = read_products(spec),
                           .flow = text_at(spec, "flow"),
                           .step = text_at(spec, "step"),
                           .time = *time,
                           .expires = *expires,
                           .attempt = text_at(json::at(object, "metadata", "annotations"), attempt_annotation)};
}

}  // namespace jobflow::store
