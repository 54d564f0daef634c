#include "simulation/world/store.hpp"

#include "base/time.hpp"
#include "json/hash.hpp"
#include "simulation/world/patches.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::string_view foreground_finalizer = "foregroundDeletion";
constexpr std::string_view grace_field = "deletionGracePeriodSeconds";

bool is_free_to_go(const json::Value& metadata) {
  return json::items(at(metadata, "finalizers")).empty() && json::integer(at(metadata, grace_field)) == 0;
}

}  // namespace

ObjectPtr Store::find(Kind kind, std::string_view name) const {
  const auto found = objects(kind).find(name);
  return found == objects(kind).end() ? nullptr : found->second;
}

ObjectPtr Store::refresh(const Object& object) const {
  const ObjectPtr present = find(object.kind, object.name);
  return present && present->uid == object.uid ? present : nullptr;
}

Store::Objects Store::objects_at(Kind kind, kube::Version version) const {
  Objects then;
  for (const auto& [type, object] : events(kind)) {
    if (object->version > version) break;
    then[object->name] = object;
    if (type == Event::Type::Deleted) then.erase(object->name);
  }
  return then;
}

std::string Store::timestamp(std::chrono::seconds ahead) const {
  return format_time(std::chrono::floor<std::chrono::seconds>(stage_.loop.wall_time()) + ahead);
}

ObjectPtr Store::create(Kind kind, json::Document body) {
  json::Editor(body)
      .object("metadata")
      .set("namespace", the_namespace)
      .set("uid", fmt::format("uid-{}", version_))
      .set("generation", 1)
      .set("creationTimestamp", timestamp());
  return commit(kind, Event::Type::Added, body);
}

ObjectPtr Store::update(const ObjectPtr& object, const std::function<void(json::Editor)>& change) {
  json::Document body = json::parse(object->text);
  const std::uint64_t whole = json::fingerprint(body);
  const std::uint64_t spec = json::fingerprint(at(body, "spec"));
  change(json::Editor(body));
  if (json::fingerprint(body) == whole) return object;
  if (is_free_to_go(at(body, "metadata"))) {
    // A watch shows it as it was before this change.
    body = json::parse(object->text);
    return commit(object->kind, Event::Type::Deleted, body);
  }
  const bool now_deleting = !object->deleting && !at(body, "metadata", "deletionTimestamp").IsNull();
  if (now_deleting || json::fingerprint(at(body, "spec")) != spec) {
    json::Editor(body).object("metadata").set("generation", object->generation + 1);
  }
  return commit(object->kind, Event::Type::Modified, body);
}

void Store::remove(const ObjectPtr& object, bool foreground) {
  if (foreground && object->deleting) return;
  update(object, [&](json::Editor body) {
    const bool is_on_node = object->phase == "Running" && !at(body.value(), "status", "hostIP").IsNull();
    const std::chrono::seconds grace = is_on_node ? 30s : 0s;
    json::Editor metadata = body.object("metadata");
    if (json::integer(at(metadata.value(), grace_field)) != grace.count())
      metadata.set("deletionTimestamp", timestamp(grace)).set(grace_field, grace.count());
    remove_from_list(metadata, "finalizers", foreground_finalizer);
    if (foreground) metadata.append("finalizers", foreground_finalizer);
  });
}

ObjectPtr Store::commit(Kind kind, Event::Type type, json::Document& body) {
  json::Editor(body).object("metadata").set("resourceVersion", std::to_string(++version_));
  const json::Value& metadata = at(body, "metadata");
  Object made{.kind = kind,
              .name = std::string(json::text(at(metadata, "name"))),
              .uid = std::string(json::text(at(metadata, "uid"))),
              .version = version_,
              .generation = json::integer(at(metadata, "generation")).value_or(0),
              .deleting = !at(metadata, "deletionTimestamp").IsNull(),
              .phase = std::string(json::text(at(body, "status", "phase"))),
              .text = json::dump(body)};
  for (const json::Value& owner : json::items(at(metadata, "ownerReferences"))) {
    made.owner_uid = json::text(at(owner, "uid"));
  }
  for (const auto& label : json::members(at(metadata, "labels"))) {
    made.labels.emplace(json::text(label.name), json::text(label.value));
  }

  const Event event{type, std::make_shared<const Object>(std::move(made))};
  Shelf& changed = shelves_.at(static_cast<std::size_t>(kind));
  changed.events.push_back(event);
  changed.objects[event.object->name] = event.object;
  if (type == Event::Type::Deleted) changed.objects.erase(event.object->name);
  for (const auto& listener : listeners_) listener(event);
  return event.object;
}

}  // namespace jobflow::simulation
