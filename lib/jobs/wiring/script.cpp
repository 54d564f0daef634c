#include "jobs/wiring/script.hpp"

#include <fmt/format.h>

#include "jobs/keys.hpp"

namespace jobflow::jobs {
namespace {

constexpr std::string_view volume_name = "jobflow-script";
constexpr std::string_view folder = "/jobflow/script";
constexpr std::string_view file_name = "script";

void add_volume(json::Editor pod) {
  constexpr std::int64_t run_by_all = 0555;
  pod.append_object("volumes")
      .set("name", volume_name)
      .object("downwardAPI")
      .set("defaultMode", run_by_all)
      .append_object("items")
      .set("path", file_name)
      .object("fieldRef")
      .set("fieldPath", fmt::format("metadata.annotations['{}']", key::script));
}

}  // namespace

void add_script(json::Editor pod_template, std::string_view script, const values::FilledStep& filled) {
  pod_template.object("metadata").object("annotations").set(key::script, script);
  json::Editor pod = pod_template.object("spec");
  add_volume(pod);
  if (pod.list("containers").Empty()) return;

  json::Editor container(pod.list("containers")[0], pod.allocator());
  container.erase("command").erase("args");
  if (const json::Value& own = json::at(filled.container, "command"); !json::items(own).empty()) {
    container.copy("command", own);
  } else if (!script.starts_with("#!")) {
    container.append("command", "/bin/sh").append("command", "-e");
  }
  container.append("command", fmt::format("{}/{}", folder, file_name));
  if (const json::Value& args = json::at(filled.container, "args"); args.IsArray()) container.copy("args", args);
  container.append_object("volumeMounts").set("name", volume_name).set("mountPath", folder).set_flag("readOnly", true);
}

}  // namespace jobflow::jobs
