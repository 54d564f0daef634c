// Where a status and its record go under each of the three JobFlow CRDs. Nothing outside lib/store tells them apart.
#pragma once

#include "model/flow.hpp"
#include "store/codec/record_codec.hpp"

namespace jobflow::store {

// The two parts of a flow that the operator writes.
enum class Place : std::uint8_t { Status, Annotation };

// Everything from which one write of a flow's status or record is made.
struct Draft {
  const model::Flow& flow;
  const model::Record& record;
  const model::Status& status;
  std::uint64_t version = 0;  // the resourceVersion that the patch builds on
  WriteMark mark;
  // Lowered if the server refuses a smaller size than it should.
  std::size_t most_bytes = std::numeric_limits<std::size_t>::max();
};

// A JSON patch of the status, or a merge patch of the annotation.
struct Patch {
  Place place = Place::Status;
  std::string body;
  std::size_t shown_hash = 0;  // a hash of what readers see, without the record; 0 if the patch empties the place
  std::size_t bytes = 0;       // the size of what the patch stores
  bool fits = true;
};

class Layout {
 public:
  enum class Crd : std::uint8_t {
    Standard,               // status.conditions is the standard list
    BesideVolcano,          // it is Volcano's map, and the list is status.state.conditions
    StandardBesideVolcano,  // it would be a list, which hangs Volcano, so only status.state.conditions is written
    Stock,                  // only Volcano's fields are kept, so the record is an annotation
  };

  explicit Layout(Crd crd) : crd_(crd) {}
  // Finds the installed CRD in the OpenAPI v3 document of the API group. Returns nothing if that lacks JobFlow.
  static std::optional<Layout> from_openapi(const json::Value& document);
  // Adjusts the layout if the index of all OpenAPI documents shows that Volcano's controller manager may read flows.
  Layout in_cluster(const json::Value& openapi_index) const;
  // Guesses the layout from a flow. That is enough only for reading, since a flow does not tell our two CRDs apart.
  static Layout of(const json::Value& flow);

  bool operator==(const Layout&) const = default;
  bool is_stock() const { return crd_ == Crd::Stock; }
  bool depends_on_volcano() const { return crd_ == Crd::Standard || crd_ == Crd::StandardBesideVolcano; }

  Place record_place() const { return is_stock() ? Place::Annotation : Place::Status; }
  model::RecordRoom room(const model::Flow& flow) const;
  // Builds the patch, and leaves out more and more detail until the flow fits.
  Patch encode(Place place, const Draft& draft) const;

  // Why the operator must leave the flow alone, if it must.
  std::optional<model::Note> obstacle(const model::Flow& flow) const;
  // What the cluster's administrator should know, or empty.
  std::string_view warning() const;

 private:
  void write_status(json::Writer& out, const Draft& draft, Detail detail, Patch& patch) const;

  Crd crd_;
};

bool has_record_annotation(const json::Value& flow);

// Returns the status or the parsed annotation, whichever holds the newer record, or null if neither holds a record of
// this flow. The result may point into `annotation`. Throws UnreadableRecord.
const json::Value* find_record_holder(const json::Value& flow, json::Document& annotation);

// These two hashes are equal if the patch would change nothing that readers see. The first function returns nothing if
// it is asked about the annotation, and the flow has none.
std::optional<std::uint64_t> shown_fingerprint(const json::Value& flow, Place place);
std::uint64_t shown_fingerprint(const Patch& patch);

}  // namespace jobflow::store
