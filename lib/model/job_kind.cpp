#include "model/job_kind.hpp"

#include "base/text.hpp"
#include "model/names.hpp"

namespace jobflow::model {
namespace {

// As Kubernetes guesses it. The admission policy has to do the same, since it cannot look a kind up.
std::string plural_of(std::string_view kind) {
  const std::string singular = lower_case(kind);
  if (singular.ends_with('y')) return singular.substr(0, singular.size() - 1) + "ies";
  return singular + (singular.ends_with('s') ? "es" : "s");
}

std::string pod_label_of(const KindDescription* description) {
  if (description != nullptr && !description->pod_label.empty()) return description->pod_label;
  const bool has_pods = description == nullptr || !description->pod_templates.empty();
  return has_pods ? std::string(key::job) : "";
}

}  // namespace

const JobKind JobKind::Batch({"batch/v1", "Job", "jobs", "batch/v1 Job", "batch.kubernetes.io/job-name"});
const JobKind JobKind::Volcano({"batch.volcano.sh/v1alpha1", "Job", "jobs", "Volcano Job", "volcano.sh/job-name",
                                "volcano.sh/task-spec"});
const JobKind JobKind::JobSet({"jobset.x-k8s.io/v1alpha2", "JobSet", "jobsets", "JobSet",
                               "jobset.sigs.k8s.io/jobset-name", "jobset.sigs.k8s.io/replicatedjob-name"});
const JobKind JobKind::Pod({"v1", "Pod", "pods", "Pod", std::string(key::bare_pod)});
const JobKind JobKind::Flow({std::string(flow_group_version), "JobFlow", "jobflows", "JobFlow"});

JobKind::JobKind(std::string_view api_version, std::string_view kind,
                 std::shared_ptr<const KindDescription> description)
    : JobKind(KindInfo{.api_version = std::string(api_version),
                       .kind = std::string(kind),
                       .plural = plural_of(kind),
                       .title = std::string(kind),
                       .pod_job_label = pod_label_of(description.get()),
                       .is_built_in = false,
                       .description = std::move(description)}) {}

std::string_view JobKind::group() const {
  const std::size_t slash = info_->api_version.find('/');
  return std::string_view(info_->api_version).substr(0, slash == std::string::npos ? 0 : slash);
}

const std::array<JobKind, 5>& built_in_kinds() {
  static const std::array kinds = {JobKind::Batch, JobKind::Volcano, JobKind::JobSet, JobKind::Pod, JobKind::Flow};
  return kinds;
}

}  // namespace jobflow::model
