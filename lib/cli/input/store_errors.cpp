#include "cli/input/store_errors.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/time.hpp"
#include "model/pipeline/artifacts.hpp"

namespace jobflow::cli {
namespace {

using json::at;
using model::ErrorType;

void check_fields(const json::Value& object, std::string_view path, std::initializer_list<std::string_view> known,
                  model::Errors& errors) {
  for (const auto& [key, value] : json::members(object)) {
    const std::string_view name = json::text(key);
    const std::string field = fmt::format("{}.{}", path, name);
    if (std::ranges::count(known, name) == 0) {
      errors.push_back(
          {ErrorType::Forbidden, field, "", fmt::format("unknown field; there are {}", fmt::join(known, ", "))});
    } else if (name != "bucket" && !value.IsString() && !value.IsNull()) {
      errors.push_back({ErrorType::TypeInvalid, field, "", "must be a string"});
    }
  }
}

// Neither value is repeated in its error, since it may hold a key.
void check_bucket(const json::Value& bucket, model::Errors& errors) {
  check_fields(bucket, "spec.bucket", {"url", "endpoint", "secretName"}, errors);
  const std::string_view url = json::text(at(bucket, "url"));
  const model::FolderUrl place(url);
  if (place.volume.empty() || place.is_on_claim() || url.starts_with("http") || url.find('@') != std::string::npos) {
    errors.push_back({ErrorType::Invalid, "spec.bucket.url", "",
                      "must be like s3://BUCKET/PATH; the server's address goes in endpoint, and keys in a Secret"});
  }
  const std::string_view endpoint = json::text(at(bucket, "endpoint"));
  const bool is_http = endpoint.starts_with("http://") || endpoint.starts_with("https://");
  if (!endpoint.empty() && (!is_http || endpoint.find_first_of("@ ") != std::string::npos))
    errors.push_back({ErrorType::Invalid, "spec.bucket.endpoint", "", "must be like http://HOST:PORT, with no keys"});
}

}  // namespace

model::Errors store_errors(const json::Value& object) {
  model::Errors errors;
  if (json::text(at(object, "metadata", "name")).empty()) errors.push_back({ErrorType::Required, "metadata.name"});
  const json::Value& spec = at(object, "spec");
  check_fields(spec, "spec", {"claimName", "bucket", "keepFor"}, errors);
  if (at(spec, "claimName").IsNull() == at(spec, "bucket").IsNull())
    errors.push_back({ErrorType::Invalid, "spec", "", "exactly one of claimName and bucket must be set"});
  if (!at(spec, "bucket").IsNull()) check_bucket(at(spec, "bucket"), errors);
  if (const json::Value& keep_for = at(spec, "keepFor"); keep_for.IsString() && !parse_duration(json::text(keep_for)))
    errors.push_back(
        {ErrorType::Invalid, "spec.keepFor", model::shown(json::text(keep_for)), "must be a duration, such as 168h"});
  return errors;
}

}  // namespace jobflow::cli
