#include "model/definition.hpp"

#include "base/digest.hpp"

namespace jobflow::model {
namespace {

constexpr std::size_t part_length = 1 + Definition::digest_length;
constexpr std::size_t most_parts = 24;

}  // namespace

std::optional<Definition> Definition::parse(std::string_view text) {
  Definition definition;
  definition.text_ = Sparse(std::string(text));
  if (definition.inexact()) text.remove_suffix(1);
  const bool well_formed = text.size() % part_length == 0 && text.size() <= most_parts * part_length &&
                           text.find_first_not_of("abcdefghijklmnopqrstuvwxyz234567") == std::string_view::npos;
  return well_formed ? std::optional(std::move(definition)) : std::nullopt;
}

void Definition::add(Part part, std::string_view content) {
  text_ = Sparse(text() + static_cast<char>(part) + digest(content, digest_length));
}

std::string_view Definition::operator[](Part part) const {
  const std::string_view parts = text();
  for (std::size_t at = 0; at + part_length <= parts.size(); at += part_length) {
    if (parts[at] == static_cast<char>(part)) return parts.substr(at + 1, digest_length);
  }
  return {};
}

void Definition::mark_inexact() {
  if (!inexact()) text_ = Sparse(text() + inexact_mark);
}

std::string_view Definition::shown() const {
  std::size_t parts = text().size() / part_length;
  for (const Part hidden : {Part::JobResults, Part::PatchDefaults, Part::Placement})
    parts -= (*this)[hidden].empty() ? 0 : 1;
  return std::string_view(text()).substr(0, parts * part_length);
}

}  // namespace jobflow::model
