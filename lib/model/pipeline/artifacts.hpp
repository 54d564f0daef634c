// Artifacts: the folders that runs write. A run keeps each one's *place*, the folder's URL, among its outputs, so that
// whatever stores, traces or reuses outputs does the same for artifacts.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pipeline/items.hpp"
#include "model/pipeline/short_form.hpp"

namespace jobflow::model {

// The most items whose artifacts one input may gather. There is a limit because on a claim each needs its own mount.
inline constexpr std::size_t max_gathered_items = 2000;

// The key of an artifact among a run's outputs. No output's own name has a slash, so the two cannot clash. Records hold
// these keys, so the form must not change.
inline std::string artifact_key(std::string_view name) {
  return "/" + std::string(name);
}

inline bool is_artifact_key(std::string_view name) {
  return name.starts_with('/');
}

// A run's outputs, split into plain values and the places of artifacts. The artifacts' names have no leading slash.
struct Products {
  explicit Products(const TextMap& outputs);

  TextMap values;
  TextMap artifacts;
};

// A folder's URL: pvc://CLAIM/PATH, or one in a bucket such as s3://BUCKET/PATH.
struct FolderUrl {
  explicit FolderUrl(std::string_view url);

  bool is_on_claim() const { return scheme == "pvc"; }

  std::string scheme;
  std::string volume;  // the claim or the bucket
  std::string path;
};

// Where a flow's steps put their artifacts.
struct ArtifactLocation {
  std::string root;      // a URL. Each flow has a folder below it.
  std::string identity;  // for cache keys: results are shared only among flows for which this is the same
  std::string endpoint;  // `endpoint` and `secret_name` are set only for a bucket
  std::string secret_name;
  bool one_node = false;  // the store is a claim that only one node can mount at a time

  bool operator==(const ArtifactLocation&) const = default;
};

// The folder, below a store's root, that holds the artifacts of one attempt. Existing folders go by this form.
std::string attempt_folder(std::string_view flow_uid, std::string_view step, NodeId node, Attempt attempt);
// Returns the URL of an attempt's folder, given the place of one of its artifacts.
std::string_view attempt_folder_of(std::string_view place);

// What an input stands for: one artifact, or those of a step's items, each in a subfolder.
struct Folder {
  struct Part {
    std::string subfolder;  // empty if the input is a single artifact
    std::string place;
  };

  // The text form is stored in the cluster, so it must not change. The text of a single artifact is just its place.
  static Folder parse(std::string_view text);
  std::string text() const;
  bool is_gathered() const { return parts.size() != 1 || !parts.front().subfolder.empty(); }

  std::vector<Part> parts;
};

// The item's label, escaped and if need be shortened so that it is one file name that no other item has.
std::string subfolder_of(const Item& item);

// Reads a whole text that is $(steps.STEP.artifacts.NAME) or $(inputs.NAME), perhaps with `:-` before the bracket.
std::optional<Reference> parse_artifact_reference(std::string_view text);

}  // namespace jobflow::model
