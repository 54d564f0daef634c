#include "admission/webhook.hpp"

#include <fmt/core.h>

#include <utility>

#include "admission/judge.hpp"
#include "admission/object_warnings.hpp"
#include "admission/review.hpp"
#include "model/names.hpp"
#include "schedule/cron_flow.hpp"
#include "store/restore.hpp"

namespace jobflow::admission {
namespace {

constexpr std::string_view flow_kind = "JobFlow";
constexpr std::string_view flow_template_kind = "JobFlowTemplate";

// Empty for a path that is not served.
std::string_view kind_served_at(std::string_view path) {
  if (path == "/validate/jobflows") return flow_kind;
  if (path == "/validate/jobflowtemplates") return flow_template_kind;
  if (path == "/validate/cronjobflows") return schedule::cron_flow_kind;
  return path == "/validate/jobtemplates" ? "JobTemplate" : "";
}

Ruling judge(const Review& request, const validate::ValidationOptions& options, const Lookups& lookups) {
  if (request.kind == flow_kind) return judge_flow(request, options, lookups);
  if (request.kind == flow_template_kind) return judge_flow_template(request, options, lookups);
  return request.kind == schedule::cron_flow_kind ? judge_schedule(request, options, lookups) : judge_template(request);
}

}  // namespace

Webhook::Webhook(validate::ValidationOptions options, Lookups lookups)
    : options_(std::move(options)), lookups_(std::move(lookups)) {}

Reply Webhook::handle(std::string_view path, std::string_view body) const {
  const std::string_view kind = kind_served_at(path);
  if (kind.empty()) {
    return {404, encode_failure(404, "NotFound",
                                "the paths are /validate/jobflows, /validate/jobtemplates, /validate/jobflowtemplates "
                                "and /validate/cronjobflows")};
  }
  try {
    const json::Document review = parse_review(body);
    const Review request = read_request(review);
    const std::string group_version = fmt::format("{}/{}", request.group, request.version);
    if (request.kind != kind || group_version != model::flow_group_version) {
      return {200, encode_misdirected(request, fmt::format("{} validates a {} of {}, not {} of {}", path, kind,
                                                           model::flow_group_version, model::shown(request.kind),
                                                           model::shown(group_version)))};
    }
    if (request.operation == Operation::Other) return {200, encode_verdict(request, {})};
    Ruling verdict = judge(request, options_, lookups_);
    // A backup may hold what was stored before a rule existed, and must come back whole.
    if (request.operation == Operation::Create && store::is_restored(request.object))
      warn_of_errors("it is restored, though invalid", std::exchange(verdict.errors, {}), verdict.warnings);
    // So may a schedule, which was judged when it was written. Its flows then fail only at the step concerned.
    if (request.operation == Operation::Create && !validate::read_metadata(request.object).schedule_uid.empty())
      warn_of_errors("its schedule is invalid", std::exchange(verdict.errors, {}), verdict.warnings);
    return {200, encode_verdict(request, verdict)};
  } catch (const MalformedReview& error) {
    return {400, encode_failure(400, "BadRequest", error.what())};
  }
}

}  // namespace jobflow::admission
