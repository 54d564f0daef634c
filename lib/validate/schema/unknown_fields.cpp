#include "validate/schema/unknown_fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "validate/inline_jobs/inline_job.hpp"
#include "validate/schema/known_fields.hpp"

namespace jobflow::validate {
namespace {

constexpr std::string_view unknown = "unknown field";

bool same_letter(char left, char right) {
  const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; };
  return lower(left) == lower(right);
}

// How many letters have to be added, removed, replaced or swapped with a neighbour. Case does not count.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= from.size(); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same_letter(from[i - 1], to[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(from[i - 1], to[j - 2]) && same_letter(from[i - 2], to[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// Empty if none is near.
std::string_view nearest_name(std::string_view name, const std::vector<KnownField>& fields) {
  std::string_view nearest;
  std::size_t too_far = std::max<std::size_t>(name.size() / 3, 1) + 1;
  for (const KnownField& field : fields) {
    if (std::max(name.size(), field.name.size()) - std::min(name.size(), field.name.size()) >= too_far) continue;
    if (const std::size_t distance = edit_distance(name, field.name); distance < too_far) {
      nearest = field.name;
      too_far = distance;
    }
  }
  return nearest;
}

// Of the names that start or end with `name`, such as jobSpec for spec. Empty unless there is just one.
std::string_view longer_name(std::string_view name, const std::vector<KnownField>& fields) {
  constexpr std::size_t shortest_word = 3;
  const auto extends = [&](const KnownField& field) {
    return name.size() >= shortest_word && field.name.size() > name.size() &&
           (std::ranges::equal(name, field.name.substr(0, name.size()), same_letter) ||
            std::ranges::equal(name, field.name.substr(field.name.size() - name.size()), same_letter));
  };
  return std::ranges::count_if(fields, extends) == 1 ? std::ranges::find_if(fields, extends)->name : "";
}

// Its recursion is as deep as the known types nest, whatever the input.
class UnknownFieldSearch {
 public:
  void visit(const json::Value& value, std::string_view type, const std::string& path) {
    const auto* fields = known_fields(type == "JobSpec" ? job_spec_type_ : type);
    if (fields == nullptr) return;
    visit_object(value, type, *fields, path);
    const auto items = json::items(value);
    for (std::size_t index = 0; index < items.size(); ++index) {
      if (json::members(items[index]).empty()) continue;
      visit_object(items[index], type, *fields, fmt::format("{}[{}]", path, index));
    }
  }

  model::Errors take() { return std::move(found_); }

 private:
  void visit_object(const json::Value& object, std::string_view type, const std::vector<KnownField>& fields,
                    const std::string& path) {
    if (type == step_type) job_spec_type_ = job_spec_type(object);
    for (const auto& member : json::members(object)) {
      if (found_.size() >= model::max_errors) return;
      const std::string_view name = json::text(member.name);
      const auto known = std::ranges::find(fields, name, &KnownField::name);
      if (known != fields.end() && known->type != "JobSpec" && known_fields(known->type) == nullptr) continue;
      std::string inner = fmt::format("{}{}{}", path, path.empty() ? "" : ".", shorten(name, max_name_length));
      if (known == fields.end()) {
        const std::string_view nearest = nearest_name(name, fields);
        report(std::move(inner), nearest.empty() ? longer_name(name, fields) : nearest);
      } else {
        visit(member.value, known->type, inner);
      }
    }
  }

  void report(std::string path, std::string_view nearest) {
    found_.push_back(
        {model::ErrorType::Forbidden, std::move(path), "",
         nearest.empty() ? std::string(unknown) : fmt::format("{}; did you mean {}?", unknown, model::shown(nearest))});
  }

  std::string_view job_spec_type_;  // of the step that is being visited
  model::Errors found_;
};

}  // namespace

std::vector<model::FieldError> unknown_fields(const json::Value& object) {
  const std::string_view kind = json::text(json::at(object, "kind"));
  if (kind != "JobFlow" && kind != "JobTemplate" && kind != "CronJobFlow") return {};
  UnknownFieldSearch search;
  search.visit(object, kind, "");
  return search.take();
}

std::vector<model::FieldError> misspelt_fields(const json::Value& object) {
  std::vector<model::FieldError> fields = unknown_fields(object);
  std::erase_if(fields, std::not_fn(is_misspelling));
  return fields;
}

bool is_misspelling(const model::FieldError& unknown_field) {
  return unknown_field.detail != unknown;
}

}  // namespace jobflow::validate
