// Artifacts: the folders that runs write. A run keeps their places among its outputs, so that whatever stores, traces
// or reuses outputs does the same for artifacts.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pipeline/items.hpp"
#include "model/pipeline/short_form.hpp"

namespace jobflow::model {

// The most items whose artifacts one input may gather. On a claim each takes a mount.
inline constexpr std::size_t max_gathered_items = 2000;

// The name under which an artifact stands among outputs. No output's own name can have the slash. A stored format.
inline std::string artifact_key(std::string_view name) {
  return "/" + std::string(name);
}

inline bool is_artifact_key(std::string_view name) {
  return name.starts_with('/');
}

// Separates the values of a run from the places of its artifacts, each by its own name.
struct Products {
  explicit Products(const TextMap& outputs);

  TextMap values;
  TextMap artifacts;
};

// A folder's URL: pvc://CLAIM/PATH, or one in a bucket such as s3://BUCKET/PATH.
struct Place {
  explicit Place(std::string_view url);

  bool is_on_claim() const { return scheme == "pvc"; }

  std::string scheme;
  std::string volume;  // the claim or the bucket
  std::string path;
};

// Where a flow's steps put their artifacts.
struct ArtifactLocation {
  std::string root;      // a URL. Each flow has a folder below it.
  std::string identity;  // for cache keys: results are shared only among flows for which this is the same
  std::string endpoint;  // this and the next, of a bucket
  std::string secret_name;
  bool one_node = false;  // of a claim that only one node can mount at a time

  bool operator==(const ArtifactLocation&) const = default;
};

// The folder, below a store's root, that holds the artifacts of one attempt. A stored format.
std::string attempt_folder(std::string_view flow_uid, std::string_view step, NodeId node, Attempt attempt);
// That folder's URL, given the place of one of its artifacts.
std::string_view attempt_folder_of(std::string_view place);

// What an input stands for: one artifact, or those of a step's items, each in a subfolder.
struct Folder {
  struct Part {
    std::string subfolder;  // empty for the one artifact
    std::string place;
  };

  // The two functions are a stored format. The text of one artifact is its place.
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
