#include "values/flow_params.hpp"

#include <algorithm>

#include "values/filler.hpp"

namespace jobflow::values {
namespace {

using Kind = model::Reference::Kind;

class ParamFiller {
 public:
  ParamFiller(const model::Flow& flow, const model::Resolve& resolve, const model::Item& item)
      : flow_(flow), item_(item), filler_(resolve, model::Escape::None) {}

  // The recursion is as deep as a parameter may be.
  void fill(json::Value& value, json::Allocator& allocator) {
    if (value.IsObject()) {
      for (auto& member : value.GetObject()) fill(member.value, allocator);
    }
    for (json::Value& each : json::items(value)) fill(each, allocator);
    const std::string_view text = json::text(value);
    const std::optional<model::Reference> first = model::find_reference(text);
    if (!first) return;
    const std::string filled = filler_.fill_text(text, "flow.params");
    if (first->text == text && filled != text && is_json(*first)) {
      value = json::clone(json::parse(filled), allocator);
    } else {
      value.SetString(filled, allocator);
    }
  }

 private:
  bool is_json(const model::Reference& reference) const {
    if (reference.kind == Kind::Param)
      return std::ranges::count(flow_.spec.short_form->json_params, reference.name) > 0;
    const auto value = std::ranges::find(item_, reference.name, &model::ItemValue::name);
    // A number such as 3.10 would lose a digit on its way, so it goes as the text that it is.
    return reference.kind == Kind::ItemValue && value != item_.end() && value->is_json && value->key_text.empty();
  }

  const model::Flow& flow_;
  const model::Item& item_;
  Filler filler_;
};

}  // namespace

json::Document fill_flow_params(const model::Flow& flow, const model::Step& step, const model::Resolve& resolve,
                                const model::Item& item) try {
  const std::string& written = step.short_form->flow_params;
  json::Document params = json::parse(written.empty() ? "{}" : written);
  ParamFiller(flow, resolve, item).fill(params, params.GetAllocator());
  return params;
} catch (const json::ParseError& error) {
  throw InvalidField("flow.params", error.what());
}

}  // namespace jobflow::values
