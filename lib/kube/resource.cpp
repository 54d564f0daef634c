#include "kube/resource.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "base/numbers.hpp"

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

std::string end_of_log(std::string_view ns, std::string_view pod, std::string_view container, std::size_t lines,
                       std::size_t most_bytes) {
  std::string target = with_query(pods.object(ns, pod, "log"), "container", container);
  target = with_query(std::move(target), "tailLines", std::to_string(lines));
  return with_query(std::move(target), "limitBytes", std::to_string(most_bytes));
}

Version version_of(const json::Value& object) {
  return parse_integer<Version>(json::text(json::at(object, "metadata", "resourceVersion"))).value_or(0);
}

}  // namespace jobflow::kube
