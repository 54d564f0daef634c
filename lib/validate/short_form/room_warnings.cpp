#include "validate/short_form/room_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/record/size.hpp"

namespace jobflow::validate {

model::Errors room_warnings(const model::Flow& flow) {
  // A number with all its digits, or a short name.
  constexpr std::size_t usual_value_bytes = 20;
  constexpr std::size_t usual_place_bytes = 130;
  const std::size_t room =
      model::max_object_bytes - std::min(flow.bytes + model::largest_record_bytes(flow.spec), model::max_object_bytes);
  std::size_t bytes = 0;
  for (std::size_t index = 0; index < flow.spec.steps.size() && flow.errors.empty(); ++index) {
    const model::Step& step = flow.spec.steps[index];
    if (!step.for_each || !step.for_each->list) continue;
    model::TextMap outputs;
    for (const std::string& name : step.short_form->outputs) outputs.emplace(name, std::string(usual_value_bytes, '0'));
    for (const auto& artifact : step.short_form->artifacts)
      outputs.emplace("/" + artifact.first, std::string(usual_place_bytes, '0'));
    bytes += step.for_each->list->size() * model::output_bytes(outputs);
    if (bytes <= room) continue;
    return {{model::ErrorType::Invalid, fmt::format("spec.flows[{}].outputs", index), "",
             fmt::format("with {} bytes in each value, items' outputs and artifacts take {} bytes and the flow has "
                         "room for {}, so late "
                         "items would fail; pass values through the workspace",
                         usual_value_bytes, bytes, room)}};
  }
  return {};
}

}  // namespace jobflow::validate
