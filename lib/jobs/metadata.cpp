#include "jobs/metadata.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/memo.hpp"
#include "base/numbers.hpp"
#include "jobs/attempt_annotation.hpp"
#include "jobs/built_in/fields.hpp"
#include "jobs/keys.hpp"
#include "jobs/lock_claim.hpp"
#include "model/names.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

constexpr std::string_view flow_kind = "JobFlow";
constexpr std::string_view flow_group = "flow.volcano.sh/";

bool obeys(std::string_view name, const NameRules& rules) {
  if (rules.no_dots && name.find('.') != std::string_view::npos) return false;
  if (rules.starts_with_letter && (name.front() < 'a' || name.front() > 'z')) return false;
  return name.size() + rules.suffix_length <= max_pod_name_length;
}

// An inline job may have been copied from one that a flow made, and must not pass for that one.
void copy_users_keys(const json::Value& from, json::Editor to) {
  constexpr std::array ours = {model::key::created_by_template,
                               model::key::attempt,
                               model::key::item,
                               model::key::locks,
                               key::ttl_seconds,
                               key::task,
                               key::dropped_plugins};
  for (const auto& member : json::members(from)) {
    const std::string_view name = json::text(member.name);
    if (!member.value.IsNull() && std::ranges::find(ours, name) == ours.end()) to.copy(name, member.value);
  }
}

// Calls `set` with each key that a job has both as a label and as an annotation.
template <class Set>
void for_each_origin(const Order& order, const Set& set) {
  const model::Metadata& flow = order.flow.meta;
  set(model::key::created_by_flow, fmt::format("{}.{}", flow.ns, flow.name));
  if (order.step.job.empty() && !order.step.is_sub_flow()) {
    set(model::key::created_by_template, fmt::format("{}.{}", flow.ns, order.step.template_name));
  }
  set(model::key::step, order.step.name);
}

void write_labels(json::Editor labels, const Order& order, const json::Value& own) {
  const model::Metadata& flow = order.flow.meta;
  if (!flow.kueue.queue_name.empty()) labels.set(model::key::queue_name, flow.kueue.queue_name);
  if (!flow.kueue.priority_class.empty()) labels.set(model::key::priority_class, flow.kueue.priority_class);
  copy_users_keys(own, labels);
  for_each_origin(order,
                  [&](std::string_view name, std::string_view text) { labels.set(name, model::label_value(text)); });
}

void write_annotations(json::Editor annotations, const Order& order, const json::Value& own, const Carried& carried) {
  copy_users_keys(own, annotations);
  for_each_origin(order, [&](std::string_view name, std::string_view text) { annotations.set(name, text); });
  annotations.set(model::key::attempt, encode_attempt(carried.attempt));
  if (!order.item.empty()) annotations.set(model::key::item, model::item_json(order.item));
  if (!carried.locks.empty()) annotations.set(model::key::locks, carried.locks);
  if (carried.ttl_seconds) annotations.set(key::ttl_seconds, std::to_string(*carried.ttl_seconds));
  const Conversion& conversion = carried.conversion;
  if (!conversion.task.empty()) annotations.set(key::task, conversion.task);
  if (!conversion.dropped_plugins.empty()) annotations.set(key::dropped_plugins, conversion.dropped_plugins);
}

// Volcano's controller names a job <flow>-<step>, and says no more.
std::string_view step_from_name(std::string_view job, std::string_view flow) {
  if (job.size() > flow.size() && job.starts_with(flow) && job[flow.size()] == '-') job.remove_prefix(flow.size() + 1);
  return job;
}

// Each event of a job repeats its annotation, and many jobs have the same one.
std::shared_ptr<const model::AttemptRecord> read_attempt(std::string_view annotation) {
  thread_local Memo<std::shared_ptr<const model::AttemptRecord>> recent;
  return recent.get(annotation, [&] {
    std::optional<model::AttemptRecord> attempt = decode_attempt(annotation);
    return attempt ? std::make_shared<const model::AttemptRecord>(std::move(*attempt)) : nullptr;
  });
}

}  // namespace

std::string locks_of(const Order& order) {
  if (order.step.short_form->locks.empty()) return order.flow.meta.locks;
  return encode_lock_claim(claim_locks(order.flow, order.step, order.attempt.item, order.item, order.values));
}

std::string choose_name(const Order& order, const NameRules& rules) {
  const std::string& flow = order.flow.meta.name;
  const model::ItemKey item = order.attempt.item;
  if (order.attempt.attempt == 1 && item == model::no_item) {
    std::string plain = model::plain_job_name(flow, order.step.name);
    if (obeys(plain, rules)) return plain;
  }
  const std::size_t shortest = item == model::no_item ? model::shortest_hashed_length : model::shortest_item_length;
  if (rules.suffix_length + shortest > max_pod_name_length) {
    throw CannotConvert(fmt::format("its pods' names would pass {} characters; shorten its longest task name by {}",
                                    max_pod_name_length, rules.suffix_length + shortest - max_pod_name_length));
  }
  const std::size_t length = std::min(model::usual_hashed_length, max_pod_name_length - rules.suffix_length);
  if (item != model::no_item)
    return model::item_job_name(flow, order.step.name, model::item_id(model::node_id(order.step.name), item),
                                order.attempt.attempt, length);
  return model::hashed_job_name(flow, order.step.name, order.attempt.attempt, length);
}

void write_metadata(json::Editor metadata, const Order& order, std::string_view name, const json::Value& own,
                    const Carried& carried) {
  const model::Metadata& flow = order.flow.meta;
  metadata.set("name", name).set("namespace", flow.ns);
  write_labels(metadata.object("labels"), order, at(own, "labels"));
  write_annotations(metadata.object("annotations"), order, at(own, "annotations"), carried);
  write_owner(metadata, flow);
}

void label_pods(json::Editor labels, const Order& order) {
  for_each_origin(order, [&](std::string_view name, std::string_view text) {
    if (name != model::key::created_by_template) labels.set(name, model::label_value(text));
  });
}

void write_owner(json::Editor metadata, const model::Metadata& flow) {
  metadata.append_object("ownerReferences")
      .set("apiVersion", model::flow_group_version)
      .set("kind", flow_kind)
      .set("name", flow.name)
      .set("uid", flow.uid)
      .set_flag("controller", true)
      .set_flag("blockOwnerDeletion", true);
}

void read_metadata(const json::Value& metadata, std::string_view flow_name, model::Job& job) {
  job.name = json::text(at(metadata, "name"));
  job.uid = json::text(at(metadata, "uid"));
  job.version = parse_integer<std::uint64_t>(json::text(at(metadata, "resourceVersion"))).value_or(0);
  job.created = read_time(at(metadata, "creationTimestamp")).value_or(model::Time());
  job.presence = at(metadata, "deletionTimestamp").IsNull() ? model::Presence::Present : model::Presence::Deleting;

  const json::Value& annotations = at(metadata, "annotations");
  const std::string step = read_name(at(annotations, model::key::step));
  job.step = step.empty() ? step_from_name(job.name, flow_name) : step;
  job.node = model::node_id(job.step);
  // <namespace>.<name>, where only the name can hold dots.
  const std::string_view origin = json::text(at(annotations, model::key::created_by_template));
  if (const std::size_t dot = origin.find('.'); dot != std::string_view::npos) {
    job.template_name = origin.substr(dot + 1, max_name_bytes);
  }
  if (const auto ttl = parse_integer<std::uint32_t>(json::text(at(annotations, key::ttl_seconds))))
    job.ttl.emplace(*ttl);
  job.locks = model::Sparse(decode_lock_claim(json::text(at(annotations, model::key::locks))));
  job.started = read_attempt(json::text(at(annotations, model::key::attempt)));
  if (!job.started) return;
  job.attempt = job.started->attempt;
  job.node = model::item_id(job.node, job.started->item);
}

std::optional<Owner> owning_flow(const json::Value& object) {
  for (const json::Value& owner : json::items(at(object, "metadata", "ownerReferences"))) {
    if (json::is_true(at(owner, "controller")) && json::text(at(owner, "kind")) == flow_kind &&
        json::text(at(owner, "apiVersion")).starts_with(flow_group)) {
      return Owner{std::string(json::text(at(owner, "uid"))), std::string(json::text(at(owner, "name")))};
    }
  }
  return std::nullopt;
}

}  // namespace jobflow::jobs
