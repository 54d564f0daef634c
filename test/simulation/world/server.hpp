// Answers requests as an API server does, at once and without faults.
#pragma once

#include <vector>

#include "kube/api.hpp"
#include "simulation/world/store.hpp"
#include "simulation/world/target.hpp"

namespace jobflow::simulation {

// The first three are the CRDs of the first release, with no schedules or results, and a status without outputs or
// items.
enum class Install : std::uint8_t { Standard, BesideVolcano, Stock, Present };

struct Answer {
  kube::Response response;
  std::vector<ObjectPtr> shown;  // the objects that the reply holds whole
};

kube::Response refusal(int code, std::string_view reason, std::string_view message);

// For a kind that is not served, or from a proxy that has lost its way.
kube::Response plain_404();

class Server {
 public:
  Server(Stage& stage, Store& store, Install install) : stage_(stage), store_(store), install_(install) {}

  Install install() const { return install_; }
  void replace_crds(Install install) { install_ = install; }
  bool serves(Kind kind) const {
    if (kind == Kind::Schedule || kind == Kind::Result) return install_ == Install::Present;
    return kind != Kind::VolcanoJob || has_volcano_;
  }

  // For all but a watch. Throws Breach for a request that no server would take.
  Answer answer(const kube::Request& request, const Target& target);

 private:
  std::optional<kube::Response> discovery(const Target& target) const;
  kube::Response openapi(const Target& target) const;
  Answer list(const Target& target);
  Answer create(Kind kind, std::string_view body);
  Answer apply(Kind kind, std::string_view body);
  Answer patch(const ObjectPtr& object, const kube::Request& request, const Target& target);
  Answer remove(const ObjectPtr& object, std::string_view body);
  bool fits_crd(const json::Value& status) const;

  Stage& stage_;
  Store& store_;
  Install install_;
  const bool has_volcano_ = install_ == Install::BesideVolcano || install_ == Install::Stock;
};

}  // namespace jobflow::simulation
