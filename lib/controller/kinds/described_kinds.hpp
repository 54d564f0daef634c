// The JobKind objects: which kinds beside the built-in ones a step may run as.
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

  // An operator that serves only some namespaces may lack the right to read them, so it waits until a flow needs one.
  void start();
  // Every few seconds.
  void poll(bool looks_for_crd);

  // Whether find() and obstacle() can answer for this kind yet.
  bool knows(const model::JobKind& kind) const;
  // With its description. Null if there is none that can be used.
  const model::JobKind* find(const model::JobKind& kind) const;
  // Why no step can run as this kind, in this version.
  std::optional<model::Note> obstacle(const model::JobKind& kind) const;

 private:
  struct Entry {
    model::JobKind kind;
    std::int64_t generation = 0;
    std::optional<model::Note>
        problem;        // empty until the server has said what it serves. With no reason if all is well.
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
  std::string refusal_;                   // of that list
  bool synced_ = false;
  bool is_absent_ = false;
  std::unique_ptr<kube::Reflector> reflector_;
};

}  // namespace jobflow::controller
