// The forms that Kubernetes and HTTP demand of names.
#pragma once

#include <cstddef>
#include <string_view>

namespace jobflow::validate {

inline constexpr std::size_t max_label_length = 63;
inline constexpr std::size_t max_name_length = 253;

struct Syntax {
  bool (*matches)(std::string_view text);
  std::string_view demand;  // the detail of an error
};

namespace syntax {
extern const Syntax subdomain;        // RFC 1123: the name of most objects
extern const Syntax dns_label;        // RFC 1123
extern const Syntax service_name;     // RFC 1035: a DNS label that starts with a letter
extern const Syntax label_key;        // and the key of an annotation
extern const Syntax label_value;      // may be empty
extern const Syntax prefixed_path;    // managedBy
extern const Syntax rule_name;        // as the reason of a condition
extern const Syntax header_name;      // an HTTP token
extern const Syntax without_control;  // safe inside an HTTP request
extern const Syntax quantity;         // of a resource
extern const Syntax anything;         // for a limit on the length alone
}  // namespace syntax

}  // namespace jobflow::validate
