#include "validate/syntax.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace jobflow::validate {
namespace {

bool is_alphanumeric_or(std::string_view text, std::string_view others) {
  return std::ranges::all_of(
      text, [&](char letter) { return is_alphanumeric(letter) || others.find(letter) != std::string_view::npos; });
}

bool is_dns_part(std::string_view text) {
  return !text.empty() && text.front() != '-' && text.back() != '-' &&
         std::ranges::all_of(text, [](char letter) { return is_lower(letter) || is_digit(letter) || letter == '-'; });
}

// As in Kubernetes, only the whole has a limit on its length.
bool is_subdomain(std::string_view text) {
  if (text.size() > max_name_length) return false;
  for (auto dot = text.find('.'); dot != std::string_view::npos; dot = text.find('.')) {
    if (!is_dns_part(text.substr(0, dot))) return false;
    text.remove_prefix(dot + 1);
  }
  return is_dns_part(text);
}

bool is_dns_label(std::string_view text) {
  return text.size() <= max_label_length && is_dns_part(text);
}

bool is_service_name(std::string_view text) {
  return is_dns_label(text) && is_lower(text.front());
}

bool is_label_value(std::string_view text) {
  return text.empty() || (text.size() <= max_label_length && is_alphanumeric(text.front()) &&
                          is_alphanumeric(text.back()) && is_alphanumeric_or(text, "-_."));
}

bool is_label_key(std::string_view text) {
  if (const auto slash = text.find('/'); slash != std::string_view::npos) {
    if (!is_subdomain(text.substr(0, slash))) return false;
    text.remove_prefix(slash + 1);
  }
  return !text.empty() && is_label_value(text);
}

bool is_prefixed_path(std::string_view text) {
  const auto slash = text.find('/');
  return slash != std::string_view::npos && slash + 1 < text.size() && is_subdomain(text.substr(0, slash)) &&
         is_alphanumeric_or(text.substr(slash), "/-._~%!$&'()*+,;=:");
}

bool is_rule_name(std::string_view text) {
  return !text.empty() && is_letter(text.front()) && is_alphanumeric_or(text, "_,:") &&
         (is_alphanumeric(text.back()) || text.back() == '_');
}

bool is_token(std::string_view text) {
  return !text.empty() && is_alphanumeric_or(text, "!#$%&'*+-.^_`|~");
}

bool has_no_control(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; });
}

// Takes what Kubernetes' lenient parser takes, which lets the number be left out.
bool is_quantity(std::string_view text) {
  const auto skip = [&](std::string_view letters, std::size_t most = std::string_view::npos) {
    const std::size_t length = std::min({text.find_first_not_of(letters), text.size(), most});
    text.remove_prefix(length);
    return length != 0;
  };
  constexpr std::string_view digits = "0123456789";
  skip(" ");
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  if (text.empty()) return false;
  skip("+-", 1);
  skip(digits);
  if (skip(".", 1)) skip(digits);
  if (text.size() == 2 && text.back() == 'i') return skip("KMGTPE", 1);
  if (text.size() < 2) return text.empty() || skip("numkMGTPE");
  if (!skip("eE", 1)) return false;
  skip("+-", 1);
  return skip(digits) && text.empty();
}

}  // namespace

namespace syntax {
const Syntax subdomain = {is_subdomain,
                          "must be an RFC 1123 subdomain: at most 253 lower-case letters, digits, '-' and '.', with a "
                          "letter or digit at each end and beside each '.'"};
const Syntax dns_label = {is_dns_label,
                          "must be a DNS label: at most 63 lower-case letters, digits and '-', with a letter or digit "
                          "at each end"};
const Syntax service_name = {is_service_name,
                             "must be a DNS label that starts with a letter: at most 63 lower-case letters, digits and "
                             "'-', ending in a letter or digit"};
const Syntax label_key = {is_label_key,
                          "must be at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end, "
                          "after an optional domain and '/'"};
const Syntax label_value = {is_label_value,
                            "must be at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"};
const Syntax prefixed_path = {is_prefixed_path, "must be a domain-prefixed path, such as example.com/controller"};
const Syntax rule_name = {is_rule_name,
                          "must start with a letter, hold only letters, digits, '_', ',' and ':', and end in a letter, "
                          "digit or '_'"};
const Syntax header_name = {is_token, "must be the name of an HTTP header, such as X-Request-Id"};
const Syntax without_control = {has_no_control, "may not hold control characters"};
const Syntax quantity{is_quantity, "must be a quantity such as 2, 500m or 4Gi"};
const Syntax anything{[](std::string_view /*text*/) { return true; }, ""};
}  // namespace syntax

}  // namespace jobflow::validate
