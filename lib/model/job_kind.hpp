// The kinds of object that a step can run as. Five are built in, and a JobKind object describes any other.
#pragma once

#include <array>
#include <compare>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace jobflow::model {

// One way to tell a phase from an object's status: a condition is True, or a field has one of the given values.
struct StatusRule {
  std::string condition;
  std::string field;  // a path such as status.jobStatus
  std::vector<std::string> values;

  bool operator==(const StatusRule&) const = default;
};

// What a JobKind object says. In a path, `*` stands for every entry of a map or a list.
struct KindDescription {
  std::vector<std::string> pod_templates;
  std::string result_template;
  std::string pod_label;  // the label in which the kind's controller puts the job's name on each pod
  std::size_t max_name_length = 40;
  std::vector<StatusRule> running;
  std::vector<StatusRule> succeeded;
  std::vector<StatusRule> failed;

  bool operator==(const KindDescription&) const = default;
};

struct KindInfo {
  std::string api_version;
  std::string kind;
  std::string plural;
  std::string title;           // for messages: "Volcano Job"
  std::string pod_job_label;   // the pod label that holds the job's name; empty if its pods cannot be found
  std::string pod_task_label;  // the pod label that holds the task's name; empty if jobs have only one task
  bool is_built_in = true;
  std::shared_ptr<const KindDescription> description;  // null if it is built in, or nothing describes it
};

// A kind of job, which is cheap to copy. Two are equal if they have the same API group and kind, whatever their
// versions and descriptions, since they then name the same objects in the cluster.
class JobKind {
 public:
  // NOLINTBEGIN(readability-identifier-naming): they read as enumerators.
  static const JobKind Batch;
  static const JobKind Volcano;
  static const JobKind JobSet;
  static const JobKind Pod;   // a short step under `runAs: Pod`
  static const JobKind Flow;  // the child of a step with `flow`
  // NOLINTEND(readability-identifier-naming)

  explicit JobKind(KindInfo info) : info_(std::make_shared<const KindInfo>(std::move(info))) {}
  // Makes a kind that is not built in.
  JobKind(std::string_view api_version, std::string_view kind, std::shared_ptr<const KindDescription> description = {});

  const KindInfo& operator*() const { return *info_; }
  const KindInfo* operator->() const { return info_.get(); }
  std::string_view group() const;

  bool operator==(const JobKind& other) const { return info_ == other.info_ || identity() == other.identity(); }
  std::strong_ordering operator<=>(const JobKind& other) const { return identity() <=> other.identity(); }

 private:
  std::pair<std::string_view, std::string_view> identity() const { return {info_->kind, group()}; }

  std::shared_ptr<const KindInfo> info_;
};

// JobKind::Batch is the first of these.
const std::array<JobKind, 5>& built_in_kinds();

}  // namespace jobflow::model
