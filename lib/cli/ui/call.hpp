// A request from the web view's page. lib/page/src/api.ts has the other side of each route.
#pragma once

#include "cli/cluster/cluster.hpp"

namespace jobflow::cli::ui {

// The body of a request. Its fields are empty where they are absent.
struct Call {
  // Throws RequestError for a field that it does not know, so that the page and the server cannot drift apart unseen.
  explicit Call(const json::Value& body);

  std::string ns;
  std::string name;  // of a flow, a schedule or a pod
  std::string uid;   // with `generation`, the version of the flow or schedule that the page shows
  std::int64_t generation = 0;
  std::string known;  // the revision that the page has, so that it is not sent again
  std::string step;
  std::string item;
  std::vector<std::string> steps;  // those to retry, or those whose jobs an edit may cancel
  std::string container;
  std::string text;  // a manifest, a draft, or what to search for
  std::string base;  // the manifest that an edit began from
  std::string state;
  std::string action;
  std::string shown;                  // the token of the approval or retry that the page shows
  std::string result;                 // the digest of the spec that a change should leave, as its preview gave it
  std::string id;                     // of a draft, or of a new run, whose name ends in it
  std::vector<std::string> replaces;  // the ids of older drafts
  std::int64_t revision = 0;          // the revision that an undo brings back
  std::size_t offset = 0;
  std::size_t lines = 0;  // how far back a log starts
};

}  // namespace jobflow::cli::ui
