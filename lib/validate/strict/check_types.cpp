#include "validate/strict/check_types.hpp"

#include <limits>

#include "validate/schema/known_fields.hpp"

namespace jobflow::validate {
namespace {

void check_shape(const Field& field, const KnownField& known) {
  switch (known.shape) {
    case Shape::One:
      return check_types(field, known.type);
    case Shape::List:
      for (const Field& item : field.items()) check_types(item, known.type);
      return;
    case Shape::Map:
      for (const auto& entry : field.entries()) check_types(entry.second, known.type);
  }
}

}  // namespace

void check_types(const Field& field, std::string_view type) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (type == "string") {
    field.text();
  } else if (type == "integer") {
    field.integer(Limits::min(), Limits::max());
  } else if (type == "boolean") {
    field.flag();
  } else if (type == "quantity") {
    if (!field.value().IsNumber()) field.text(syntax::quantity);
  } else if (type == "object") {
    field.object();
  } else if (const auto* fields = known_fields(type)) {
    const json::Value& object = field.object().value();
    for (const KnownField& known : *fields) {
      if (!json::at(object, known.name).IsNull()) check_shape(field[known.name], known);
    }
  }
}

}  // namespace jobflow::validate
