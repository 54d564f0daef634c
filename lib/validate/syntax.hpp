// The forms that Kubernetes and HTTP demand of names.
#pragma once

#include <cstddef>
#include <string_view>

namespace jobflow::validate {

inline constexpr std::size_t max_label_length = 63;
inline constexpr std::size_t max_name_length = 253;

struct Syntax {
  bool (*matches)(std::string_view text);
  std::string_view demand;  // what an error says to a text that does not match
};

namespace syntax {
extern const Syntax subdomain;        // RFC 1123: the name of most objects
extern const Syntax dns_label;        // RFC 1123
extern const Syntax service_name;     // RFC 1035: a DNS label that starts with a letter
extern const Syntax label_key;        // also the key of an annotation
extern const Syntax label_value;      // may be empty
extern const Syntax prefixed_path;    // the form of `managedBy`
extern const Syntax rule_name;        // the form of a condition's reason
extern const Syntax header_name;      // an HTTP token
extern const Syntax without_control;  // safe inside an HTTP request
extern const Syntax quantity;         // an amount of a resource, such as 500m
extern const Syntax anything;         // for a limit on the length alone
}  // namespace syntax

}  // namespace jobflow::validate
