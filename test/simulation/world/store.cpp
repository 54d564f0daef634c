#include "simulation/world/store.hpp"

#include "base/time.hpp"
#include "json/hash.hpp"

namespace jobflow::simulation {

using json::at;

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

std::string Store::timestamp() const {
  return format_time(std::chrono::floor<std::chrono::seconds>(stage_.loop.wall_time()));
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
  const bool now_deleting = !object->deleting && !at(body, "metadata", "deletionTimestamp").IsNull();
  if (now_deleting || json::fingerprint(at(body, "spec")) != spec) {
    json::Editor(body).object("metadata").set("generation", object->generation + 1);
  }
  return commit(object->kind, Event::Type::Modified, body);
}

void Store::remove(const ObjectPtr& object, bool foreground) {
  if (!foreground) {
    json::Document body = json::parse(object->text);
    commit(object->kind, Event::Type::Deleted, body);
  } else if (!object->deleting) {
    update(object, [&](json::Editor body) {
      body.object("metadata").set("deletionTimestamp", timestamp()).append("finalizers", "foregroundDeletion");
    });
  }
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
              .running = json::text(at(body, "status", "phase")) == "Running",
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
