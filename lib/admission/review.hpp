// Decodes the AdmissionReview (v1) that the API server sends, and encodes the verdict that goes back.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "admission/warnings.hpp"
#include "json/json.hpp"
#include "model/errors.hpp"

namespace jobflow::admission {

enum class Operation : std::uint8_t { Create, Update, Other };

// The request in an AdmissionReview. Its views and references point into the parsed review, which must outlive it.
struct Review {
  std::string_view uid;
  Operation operation = Operation::Other;  // also for any write to a subresource
  std::string_view group;
  std::string_view version;
  std::string_view kind;
  std::string_view ns;
  const json::Value& object;
  const json::Value& old_object;
};

struct MalformedReview : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Both throw MalformedReview.
json::Document parse_review(std::string_view body);
Review read_request(const json::Value& review);

struct Ruling {
  model::Errors errors;  // the request is allowed if there are none
  Warnings warnings;
};

std::string encode_verdict(const Review& request, const Ruling& verdict);
// Denies a request that should not have been sent here.
std::string encode_misdirected(const Review& request, std::string_view message);
// Encodes a bare Status, for a request that is not a valid review or has an unknown path.
std::string encode_failure(int code, std::string_view reason, std::string_view message);

}  // namespace jobflow::admission
