// What the page asks for. lib/page/src/api.ts has the other side of each route.
#pragma once

#include "cli/cluster/cluster.hpp"

namespace jobflow::cli::ui {

// The body of a request. Its fields are empty where they are absent.
struct Call {
  explicit Call(const json::Value& body);

  std::string ns;
  std::string name;  // of a flow, a schedule or a pod
  std::string uid;
  std::int64_t generation;
  std::string known;  // the revision that the page has
  std::string step;
  std::string item;
  std::string container;
  std::string text;  // a manifest, or what to search for
  std::string state;
  std::string action;
  std::string approval;
  std::size_t offset;
  bool dry_run;
};

}  // namespace jobflow::cli::ui
