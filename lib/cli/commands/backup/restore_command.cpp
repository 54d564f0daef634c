#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "base/text.hpp"
#include "cli/commands/syntax/flags.hpp"
#include "cli/input/backup_file.hpp"
#include "cli/render/terminal/words.hpp"
#include "jobs/keys.hpp"
#include "jobs/metadata.hpp"
#include "jobs/sub_flow/child_flow.hpp"
#include "schedule/cron_flow.hpp"
#include "store/fields.hpp"
#include "store/restore.hpp"
#include "store/template_pin.hpp"

namespace jobflow::cli {
namespace {

struct RestoreOptions {
  std::string file;
};

using json::at;

std::string metadata_text(const json::Value& object, std::string_view field) {
  return store::text_at(at(object, "metadata"), field);
}

std::string title_of(const json::Value& object) {
  return fmt::format("{} {}/{}", store::text_at(object, "kind"), metadata_text(object, "namespace"),
                     metadata_text(object, "name"));
}

// The UID by which an object is known through any number of restores.
std::string first_uid(const json::Value& object) {
  const std::string_view marked = json::text(at(object, "metadata", "annotations", model::key::restored_from));
  return marked.empty() ? metadata_text(object, "uid") : std::string(marked);
}

bool has_schedule_status(const json::Value& schedule) {
  return at(schedule, "status", "record").IsObject();
}

// Leaves out what ties the object to its old cluster. Kubernetes would delete one whose owner is gone.
json::Document new_object_like(const json::Value& saved) {
  json::Document object;
  json::Editor root(object);
  for (const auto& [key, value] : json::members(saved)) {
    if (json::text(key) != "metadata" && json::text(key) != "status") root.copy(json::text(key), value);
  }
  json::Editor metadata = root.object("metadata");
  for (const std::string_view field : {"name", "namespace", "labels", "annotations"}) {
    if (const json::Value& value = at(saved, "metadata", field); !value.IsNull()) metadata.copy(field, value);
  }
  metadata.object("annotations").erase(model::key::record);
  return object;
}

// The webhook takes an object with this mark as it was stored. A flow or a schedule then waits for its status.
void mark_as_restored(json::Document& object, const json::Value& saved) {
  json::Editor(object).object("metadata").object("annotations").set(model::key::restored_from, first_uid(saved));
}

std::optional<jobs::Owner> parent_of(const json::Value& flow) {
  return at(flow, "spec", "caller").IsObject() ? jobs::owning_flow(flow) : std::nullopt;
}

// The digest of a child's work covers the UID of its root. A child that was edited by hand stays marked as one.
void give_to_parent(json::Document& child, const json::Value& parent) {
  const bool is_as_given = jobs::digest_of_work(at(child, "spec")) ==
                           json::text(at(child, "metadata", "annotations", jobs::key::child_work));
  const json::Value& root_uid = at(parent, "spec", "caller", "rootUID");
  json::Editor(child).object("spec").object("caller").copy(
      "rootUID", root_uid.IsNull() ? at(parent, "metadata", "uid") : root_uid);
  const std::string work = jobs::digest_of_work(at(child, "spec"));
  json::Editor metadata = json::Editor(child).object("metadata");
  jobs::write_owner(metadata, validate::read_metadata(parent));
  if (is_as_given) metadata.object("annotations").set(jobs::key::child_work, work);
}

// Each step can be repeated, so running the command again finishes a restore that was interrupted.
class Restore {
 public:
  Restore(const ClusterOptions& where, const Console& console) : console_(console), cluster_(where) {}

  // Flows need their templates, stores and owners, and a schedule must see its flows before it starts another.
  int run(std::span<const json::Value> objects) {
    const auto for_each = [&](std::string_view kind, void (Restore::*step)(const json::Value&)) {
      for (const json::Value& saved : objects) {
        if (json::text(at(saved, "kind")) == kind) attempt(step, saved);
      }
    };
    for_each(template_pin_kind, &Restore::note_pin);
    for_each("JobTemplate", &Restore::restore_template);
    for_each("JobFlowTemplate", &Restore::restore_template);
    for_each("ArtifactStore", &Restore::restore_store);
    for_each("StepResult", &Restore::restore_result);
    for_each(schedule::cron_flow_kind, &Restore::create_schedule);
    for_each("JobFlow", &Restore::note_child);
    for_each("JobFlow", &Restore::restore_tree);
    for_each(schedule::cron_flow_kind, &Restore::release_schedule);
    if (failures_ == 0) return EXIT_SUCCESS;
    console_.error(fmt::format("{} could not be restored; remove the causes, and run the command again",
                               count_of(failures_, "object")));
    return EXIT_FAILURE;
  }

 private:
  struct Stored {
    json::Document object;
    bool is_new = false;
  };

  void attempt(void (Restore::*step)(const json::Value&), const json::Value& saved) try {
    (this->*step)(saved);
  } catch (const std::runtime_error& error) {
    const auto* request = dynamic_cast<const RequestError*>(&error);
    if (request != nullptr && request->code == 0) throw;
    console_.error(fmt::format("{}: {}", title_of(saved), error.what()));
    ++failures_;
  }

  void report(const json::Value& saved, bool restored) const {
    console_.print(fmt::format("{} {}\n", printable(title_of(saved)), restored ? "restored" : "is there already"));
  }

  void restore_template(const json::Value& saved) {
    json::Document object = new_object_like(saved);
    mark_as_restored(object, saved);
    const Stored stored = find_or_create(
        store::text_at(saved, "kind") == "JobTemplate" ? job_templates : job_flow_templates, saved, object);
    if (!stored.is_new && at(stored.object, "spec") != at(saved, "spec"))
      throw std::runtime_error("a template of that name exists, with another spec");
    report(saved, stored.is_new);
  }

  // Its status stays behind, so the new store never deletes the folders of the old one.
  void restore_store(const json::Value& saved) {
    const Stored stored = find_or_create(artifact_stores, saved, new_object_like(saved));
    const json::Value& spec = at(stored.object, "spec");
    if (at(spec, "claimName") != at(saved, "spec", "claimName") ||
        at(spec, "bucket", "url") != at(saved, "spec", "bucket", "url"))
      throw std::runtime_error("a store of that name exists, with another claim or bucket");
    report(saved, stored.is_new);
  }

  void restore_result(const json::Value& saved) {
    report(saved, find_or_create(step_results, saved, new_object_like(saved)).is_new);
  }

  void create_schedule(const json::Value& saved) {
    json::Document object = new_object_like(saved);
    if (has_schedule_status(saved)) mark_as_restored(object, saved);
    Stored stored = find_or_create(cron_job_flows, saved, object);
    if (first_uid(stored.object) != first_uid(saved) && at(stored.object, "spec") != at(saved, "spec"))
      throw std::runtime_error("a schedule of that name exists, with another spec");
    schedules_.emplace(metadata_text(saved, "uid"), std::move(stored));
  }

  void release_schedule(const json::Value& saved) {
    const auto found = schedules_.find(metadata_text(saved, "uid"));
    if (found == schedules_.end()) return;
    const Stored& stored = found->second;
    const bool lacks_status = has_schedule_status(saved) && !has_schedule_status(stored.object);
    if (lacks_status) {
      json::Document body;
      json::Editor status = json::Editor(body).copy("status", at(saved, "status")).object("status");
      // Without `since`, the schedule counts from its creation. Times after the backup may have run already.
      status.erase("observedGeneration").erase("active").object("record").erase("since");
      patch(cron_job_flows, stored.object, "status", body);
    }
    report(saved, stored.is_new || lacks_status);
  }

  void note_child(const json::Value& saved) {
    if (const auto parent = parent_of(saved)) children_.emplace(parent->uid, &saved);
  }

  // A child whose parent the backup lacks is left out, since nothing would own it.
  void restore_tree(const json::Value& saved) {
    if (!parent_of(saved)) restore_flow(saved, nullptr);
  }

  // A flow gets its status last, since it would take a child that is not back yet for a deleted one.
  void restore_flow(const json::Value& saved, const json::Value* parent) {
    json::Document object = new_object_like(saved);
    const bool has_history = store::has_history(saved);
    if (has_history) mark_as_restored(object, saved);
    give_to_schedule(object, saved);
    if (parent != nullptr) give_to_parent(object, *parent);
    const Stored stored = find_or_create(job_flows, saved, object);
    if (has_history && first_uid(stored.object) != first_uid(saved))
      throw std::runtime_error("another flow of that name exists, which knows nothing of the saved runs");
    const bool lacks_history = has_history && !store::has_history(stored.object);
    if (lacks_history) {
      restore_pins(saved, stored.object);
      const auto [first, last] = children_.equal_range(metadata_text(saved, "uid"));
      for (auto child = first; child != last; ++child) restore_flow(*child->second, &stored.object);
      store::HistoryPatch history = store::restore_history(saved, stored.object);
      // A parent counts a child as running until its status is of its present generation.
      if (parent != nullptr && at(saved, "status", "observedGeneration") == at(saved, "metadata", "generation"))
        json::Editor(history.body)
            .object("status")
            .copy("observedGeneration", at(stored.object, "metadata", "generation"));
      patch(job_flows, stored.object, history.place == store::Place::Status ? "status" : "", history.body);
    }
    report(saved, stored.is_new || lacks_history);
  }

  void note_pin(const json::Value& saved) { pins_.emplace(metadata_text(saved, "name"), &saved); }

  // Without its pin, the rest of a sweep would start from a newer version of its template.
  void restore_pins(const json::Value& saved_flow, const json::Value& flow) {
    const std::string uid = metadata_text(flow, "uid");
    for (const json::Value& step : json::items(at(saved_flow, "spec", "flows"))) {
      const std::string_view name = json::text(at(step, "name"));
      const auto saved = pins_.find(store::template_pin_name(metadata_text(saved_flow, "uid"), name));
      if (saved == pins_.end()) continue;
      json::Document pin = new_object_like(*saved->second);
      json::Editor metadata = json::Editor(pin).object("metadata").set("name", store::template_pin_name(uid, name));
      jobs::write_owner(metadata, validate::read_metadata(flow));
      find_or_create(template_pins, *saved->second, pin);
    }
  }

  void give_to_schedule(json::Document& flow, const json::Value& saved) const {
    for (const json::Value& owner : json::items(at(saved, "metadata", "ownerReferences"))) {
      const auto found = schedules_.find(store::text_at(owner, "uid"));
      if (found == schedules_.end()) continue;
      json::Editor reference = json::Editor(flow).object("metadata").append_object("ownerReferences");
      for (const auto& [key, value] : json::members(owner)) reference.copy(json::text(key), value);
      reference.set("uid", metadata_text(found->second.object, "uid"));
    }
  }

  Stored find_or_create(const kube::Resource& resource, const json::Value& saved, const json::Value& object) {
    const std::string ns = metadata_text(object, "namespace");
    if (auto existing = cluster_.find(resource.object(ns, metadata_text(object, "name")))) {
      if (!metadata_text(*existing, "deletionTimestamp").empty()) throw std::runtime_error("it is being deleted");
      return {std::move(*existing)};
    }
    const std::string target = kube::with_query(resource.collection(ns), "fieldManager", field_manager);
    Stored created{cluster_.call({.method = kube::Method::Post,
                                  .target = kube::with_query(target, "fieldValidation", "Strict"),
                                  .body = json::dump(object)}),
                   true};
    restore_field_managers(resource, saved, created.object);
    return created;
  }

  // Without them, a later server-side apply would meet conflicts, and keep the fields that its file has dropped.
  void restore_field_managers(const kube::Resource& resource, const json::Value& saved, const json::Value& created) {
    json::Document body;
    json::Value& managers = json::Editor(body).object("metadata").list("managedFields");
    for (const json::Value& manager : json::items(at(saved, "metadata", "managedFields"))) {
      if (json::text(at(manager, "subresource")).empty())
        managers.PushBack(json::clone(manager, body.GetAllocator()), body.GetAllocator());
    }
    if (!managers.Empty()) patch(resource, created, "", body);
  }

  void patch(const kube::Resource& resource, const json::Value& object, std::string_view subresource,
             const json::Value& body) {
    const std::string target =
        resource.object(metadata_text(object, "namespace"), metadata_text(object, "name"), subresource);
    cluster_.call({.method = kube::Method::Patch,
                   .target = kube::with_query(target, "fieldManager", field_manager),
                   .body = json::dump(body),
                   .content_type = kube::media::merge_patch});
  }

  const Console& console_;
  Cluster cluster_;
  std::map<std::string, Stored> schedules_;                  // by the UID that each has in the backup
  std::map<std::string, const json::Value*> pins_;           // by the name that each has in the backup
  std::multimap<std::string, const json::Value*> children_;  // by the UID that their parent has in the backup
  std::size_t failures_ = 0;
};

int run_restore(const RestoreOptions& options, const ClusterOptions& where, const Console& console) {
  const json::Document backup = read_backup(options.file);
  const auto objects = json::items(at(backup, "items"));
  for (const json::Value& saved : objects) {
    if (!where.ns.empty() && metadata_text(saved, "namespace") != where.ns)
      throw std::runtime_error(fmt::format("{} does not match --namespace \"{}\"", title_of(saved), where.ns));
  }
  if (objects.empty()) throw std::runtime_error("the backup holds no objects");
  return Restore(where, console).run(objects);
}

}  // namespace

void add_restore(Parser& parser) {
  Command command = parser.add("restore", "Bring back what a backup holds, without running finished steps again",
                               {"kubectl jobflow restore -f backup.json"});
  RestoreOptions& options = command.runs(run_restore);
  command.text({"-f,--filename", "PATH", "The backup, or - for standard input"}, options.file).only_once().required();
}

}  // namespace jobflow::cli
