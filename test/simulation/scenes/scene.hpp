// A cluster with the present CRDs and an operator, for a history that brings its own user and rules.
#pragma once

#include "simulation/breach.hpp"
#include "simulation/director.hpp"
#include "simulation/history.hpp"
#include "simulation/world/cluster.hpp"

namespace jobflow::simulation {

class Scene : public Witness {
 public:
  Scene(std::uint64_t seed, bool trace, Tally& tally) : stage_(seed, trace), tally_(tally) {}

  void shown(const Object& /*object*/, bool /*deleted*/) override {}
  void read(const Object& /*object*/, Instant /*asked*/) override {}

  Arrival requested(const kube::Request& request, const Target& target) override {
    if (request.method != kube::Method::Post || !target.kind || target.kind == Kind::HistoryEntry) return {};
    return [this, kind = *target.kind, time = stage_.now()](const kube::Response& reply, bool late) {
      if (reply.ok()) created(store_.events(kind).back().object, time, late);
    };
  }

 protected:
  virtual void created(const ObjectPtr& object, Instant requested, bool late) = 0;

  // Some edits and restarts, in bad weather.
  void play_round(const std::function<void()>& edit) {
    director_.draw_weather();
    for (int actions = dice_.between(1, 6); actions > 0; --actions) {
      director_.wait_for_a_moment();
      if (dice_.percent(60)) {
        edit();
      } else {
        ++tally_.restarts;
        director_.restart([this] { deployment_.kill(); });
      }
    }
    director_.wait(dice_.up_to(20s));
  }

  // Creates the object, or replaces its spec.
  ObjectPtr apply(Kind kind, std::string_view name, const std::function<void(json::Editor)>& write_spec) {
    json::Document given;
    json::Editor(given).object("metadata").set("name", name);
    write_spec(json::Editor(given).object("spec"));
    if (stage_.tracing) stage_.trace("user", "applies {}", json::dump(given));
    const ObjectPtr known = store_.find(kind, name);
    ++(known ? tally_.edits : tally_.flows);
    if (!known) return store_.create(kind, std::move(given));
    return store_.update(known, [&](json::Editor body) { body.copy("spec", json::at(given, "spec")); });
  }

  void check_restart_writes_nothing() {
    deployment_.kill();
    require(director_.stays_silent(), "a restart causes a write");
  }

  Stage stage_;
  Dice& dice_ = stage_.dice;
  Tally& tally_;
  Store store_{stage_};
  Server server_{stage_, store_, Install::Present};
  Cluster cluster_{stage_, store_};
  Network network_{stage_, store_, server_, *this};
  Deployment deployment_{network_, cluster_};
  Director director_{network_, deployment_};
};

}  // namespace jobflow::simulation
