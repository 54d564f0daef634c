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

// One way in which an object's status tells a phase: a condition is True, or a field has one of some values.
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
  std::string pod_label;  // in which the kind's controller puts the job's name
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
  std::string pod_job_label;   // on each pod: the job's name. Empty if its pods cannot be found.
  std::string pod_task_label;  // on each pod: its task's name. Empty where a job has only one.
  bool is_built_in = true;
  std::shared_ptr<const KindDescription> description;  // null if it is built in, or nothing describes it
};

// A value that stands for a kind. Two are equal if they have the same API group and kind, whatever their versions and
// descriptions, since those are the same objects.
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
  // One that is not built in.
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

// Batch comes first.
const std::array<JobKind, 5>& built_in_kinds();

}  // namespace jobflow::model
