#include "kube/resource.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include <charconv>

namespace jobflow::kube {
namespace {

std::string escape(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

}  // namespace

std::string Resource::collection(std::string_view ns) const {
  const bool core_group = api_version.find('/') == std::string_view::npos;
  std::string path = core_group ? "/api/" : "/apis/";
  path += api_version;
  if (!ns.empty()) path.append("/namespaces/").append(escape(ns));
  path.append("/").append(plural);
  return path;
}

std::string Resource::object(std::string_view ns, std::string_view name, std::string_view subresource) const {
  std::string path = collection(ns);
  path.append("/").append(escape(name));
  if (!subresource.empty()) path.append("/").append(escape(subresource));
  return path;
}

std::string with_query(std::string target, std::string_view key, std::string_view value) {
  target += target.find('?') == std::string::npos ? '?' : '&';
  target.append(escape(key)).append("=").append(escape(value));
  return target;
}

Version version_of(const json::Value& object) {
  const std::string_view text = json::text(json::at(object, "metadata", "resourceVersion"));
  Version version = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), version);
  return error == std::errc() && end == text.data() + text.size() ? version : 0;
}

}  // namespace jobflow::kube
