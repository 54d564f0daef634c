#include "validate/short_form/check_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "model/pipeline/artifacts.hpp"
#include "validate/inline_jobs/inline_job.hpp"
#include "validate/short_form/check_short_form.hpp"

namespace jobflow::validate {
namespace {

using model::ErrorType;

constexpr std::size_t max_script_bytes = std::size_t{128} << 10U;
constexpr std::size_t max_inputs = 64;
constexpr std::size_t max_path_bytes = 1024;

void check_script(const Field& script) {
  const auto text = script.text(syntax::anything, max_script_bytes);
  if (text && text->empty()) script.report(ErrorType::Required, "must not be empty");
  if (!text || text->empty()) return;
  const std::string_view first_line = text->substr(0, text->find('\n'));
  if (first_line.starts_with("\uFEFF#!") || (first_line.starts_with("#!") && first_line.ends_with('\r'))) {
    script.report_text(ErrorType::Invalid, first_line,
                       "Linux cannot read a #! line after a byte order mark, or one that ends in a carriage return");
  }
}

bool is_inside(const std::string& path, const std::string& folder) {
  return path == folder || path.starts_with(folder + "/");
}

// The folders that a step mounts. None may hide another, or be written through another.
class MountPaths {
 public:
  explicit MountPaths(const Field& spec) {
    if (const auto workspace = json::text(spec["workspace"]["mountPath"].value()); !workspace.empty())
      workspace_ = normal(workspace);
  }

  void add(const Field& field, std::string_view written) {
    const auto refuse = [&](std::string_view cause) { field.report_text(ErrorType::Invalid, written, cause); };
    const std::string path = normal(written);
    if (!path.starts_with('/') || path.size() > max_path_bytes || path.find(':') != std::string::npos)
      return refuse("must be the absolute path of a folder other than /, without a colon");
    if (is_inside(path, "/jobflow")) return refuse("/jobflow is kept for the operator's own files");
    if (is_inside(workspace_, path)) return refuse("would hide the workspace");
    for (const std::string& other : paths_) {
      if (is_inside(path, other) || is_inside(other, path))
        return refuse(fmt::format("overlaps the step's folder {}", model::shown(other)));
    }
    paths_.push_back(path);
  }

 private:
  static std::string normal(std::string_view path) {
    std::string text = std::filesystem::path(path).lexically_normal();
    return text.substr(0, text.find_last_not_of('/') + 1);
  }

  std::string workspace_;
  std::vector<std::string> paths_;
};

void check_output_files(const Field& step) {
  const Field files = step["outputFiles"];
  for (const auto& entry : files.entries()) {
    const auto& [name, path] = entry;
    check_value_name(path, name);
    if (const auto text = path.required().text(syntax::without_control, max_path_bytes); text && text->empty())
      path.report(ErrorType::Required, "must be the path of a file, or /dev/stdout");
    if (std::ranges::count(json::items(step["outputs"].value()), name, json::text) > 0)
      path.report_text(ErrorType::Duplicate, name, "it stands in outputs too, and is declared by standing here");
  }
  if (!json::members(files.value()).empty() && is_lone_container(step.value()) && !step["script"].present() &&
      !step["container"]["command"].present() && !step["patch"].present()) {
    step["container"]["command"].report(ErrorType::Required,
                                        "a step with outputFiles must name its command, or have a script");
  }
}

}  // namespace

void check_step_files(const Field& step, const Field& spec) {
  check_script(step["script"]);
  const std::size_t products =
      json::members(step["outputFiles"].value()).size() + json::members(step["artifacts"].value()).size();
  const std::size_t inputs = json::members(step["inputs"].value()).size();
  const std::size_t all_products = products + json::items(step["outputs"].value()).size();
  if (products > 0 && all_products > model::max_outputs) {
    return step.report(ErrorType::Forbidden,
                       fmt::format("may have at most {} outputs, outputFiles and artifacts", model::max_outputs));
  }
  if (inputs > max_inputs) return check_count(step["inputs"], inputs, max_inputs);

  check_output_files(step);
  MountPaths paths(spec);
  for (const auto& [name, artifact] : step["artifacts"].entries()) {
    check_value_name(artifact, name);
    if (const auto path = artifact.required().text(syntax::without_control)) paths.add(artifact, *path);
  }
  for (const auto& [path, input] : step["inputs"].entries()) {
    paths.add(input, path);
    input.required().text();
  }
}

void check_artifact_store(const Field& spec) {
  spec["artifactStore"].text(syntax::subdomain);
  spec["artifactClaim"].object().shallow();
  if (spec["artifactStore"].present() && spec["artifactClaim"].present())
    spec["artifactClaim"].report(ErrorType::Forbidden, "may not be set together with artifactStore");
}

}  // namespace jobflow::validate
