// Finds out which of the three JobFlow CRDs is installed, and whether Volcano is, from the schemas that the server
// publishes to everyone.
#pragma once

#include "controller/context.hpp"
#include "store/volcano/layout.hpp"

namespace jobflow::controller {

class InstalledCrd {
 public:
  InstalledCrd(const Context& context, std::function<void()> changed)
      : context_(context), changed_(std::move(changed)) {}

  // Reads the schema again, and retries until it has an answer. This is cheap while the schema stays the same.
  void check();
  const std::optional<store::Layout>& layout() const { return layout_; }

 private:
  void on_index(const kube::Response& reply);
  void conclude(const json::Value& index);
  void try_later(std::string_view cause);

  const Context& context_;
  std::function<void()> changed_;
  std::optional<store::Layout> layout_;
  std::optional<store::Layout> of_schema_;  // what the schema alone says, without the rest of the cluster
  std::string schema_url_;                  // holds a hash of the schema
  bool checking_ = false;
  std::uint32_t tries_ = 0;
  Pending timer_;
};

}  // namespace jobflow::controller
