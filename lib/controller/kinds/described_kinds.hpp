// Watches the JobKind objects, which describe the kinds of job that are not built in, and writes their statuses.
#pragma once

#include <map>
#include <memory>
#include <set>

#include "controller/context.hpp"
#include "kube/watch/reflector.hpp"

namespace jobflow::controller {

class DescribedKinds {
 public:
  // `changed` is called when a description, or what is known of its kind, has changed.
  DescribedKinds(const Context& context, std::function<void()> changed);

  // Opens the watch. An operator that serves only some namespaces may lack the right to read JobKinds, so there this
  // waits until a flow needs one.
  void start();
  // Call every few seconds. With `looks_for_crd` it also asks again for the CRDs that were missing.
  void poll(bool looks_for_crd);

  // Whether find() and obstacle() can answer for this kind yet.
  bool knows(const model::JobKind& kind) const;
  // Returns the kind with its description, or null if no usable JobKind describes it.
  const model::JobKind* find(const model::JobKind& kind) const;
  // Why no step can run as this kind, in this version.
  std::optional<model::Note> obstacle(const model::JobKind& kind) const;

 private:
  struct Entry {
    model::JobKind kind;
    std::int64_t generation = 0;
    // Why the kind cannot be used. It is empty until the server has said what it serves, and has no reason if all is
    // well.
    std::optional<model::Note> problem;
    model::Note shown;  // what its status says
    bool is_asking = false;
  };

  const Entry* entry_for(const model::JobKind& kind) const;
  void on_changed(const json::Value& object);
  void on_listed();
  void ask_server(const std::string& name, Entry& entry);
  void write_status(const std::string& name, Entry& entry);

  const Context& context_;
  std::function<void()> changed_;
  std::map<std::string, Entry> entries_;  // by name
  std::set<std::string> unlisted_;        // known, and not yet seen in the list that is under way
  std::string refusal_;                   // why the operator may not list JobKinds, or empty
  bool synced_ = false;
  bool is_absent_ = false;
  std::unique_ptr<kube::Reflector> reflector_;
};

}  // namespace jobflow::controller
