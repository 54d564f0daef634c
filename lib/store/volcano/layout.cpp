#include "store/volcano/layout.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/names.hpp"
#include "model/record/size.hpp"
#include "store/shown_status.hpp"
#include "store/volcano/additions.hpp"
#include "store/volcano/patch_defaults.hpp"
#include "store/volcano/volcano_fields.hpp"

namespace jobflow::store {
namespace {

using json::at;

// The API server refuses annotations past 256 KiB. This leaves a margin.
constexpr std::size_t max_annotation_bytes = 260'000;
// For the entry that the server adds to managedFields.
constexpr std::size_t slack_bytes = 2000;

std::size_t minus(std::size_t total, std::size_t used) {
  return total - std::min(total, used);
}

std::size_t status_room(const model::Flow& flow) {
  return minus(model::max_object_bytes, flow.bytes);
}

// The server's JSON spends more bytes than ours on characters that are special in HTML.
std::size_t bytes_when_stored(std::string_view text) {
  std::size_t bytes = text.size();
  for (const char special : {'<', '>', '&'}) {
    for (auto found = text.find(special); found != std::string_view::npos; found = text.find(special, found + 1))
      bytes += 5;
  }
  return bytes;
}

Detail most_detail(const model::Record& record) {
  constexpr std::size_t max_steps_in_full = 300;
  constexpr std::size_t max_steps_in_brief = 1500;
  if (record.steps().size() <= max_steps_in_full) return Detail::Full;
  return record.steps().size() <= max_steps_in_brief ? Detail::Brief : Detail::Lean;
}

template <class Write>
Patch shed_until_it_fits(const Draft& draft, std::size_t room, const Write& write) {
  for (Detail detail = most_detail(draft.record);; detail = static_cast<Detail>(static_cast<int>(detail) + 1)) {
    Patch patch = write(detail);
    patch.bytes = bytes_when_stored(patch.body);
    patch.fits = patch.bytes + slack_bytes <= std::min(room, draft.most_bytes);
    if (patch.fits || detail == Detail::RecordOnly) return patch;
  }
}

// Ends what readers see, and adds the record. An annotation is copied along with a manifest, so it names its flow.
void end_with_record(json::Writer& out, const Draft& draft, Detail detail, Patch& patch) {
  const ExplainedItems explained = write_steps(out, draft.flow.meta.name, draft.record, draft.status, detail);
  patch.shown_hash = std::hash<std::string_view>()(out.written());
  out.object("record", [&] {
    write_record(out, draft.flow.meta.name, draft.record, draft.mark, detail, explained);
    out.flag(patches_defaulted_field, draft.flow.schema.patches_defaulted);
    if (patch.place == Place::Annotation) out.text("uid", draft.flow.meta.uid);
  });
}

// An empty text removes it.
std::string annotation_patch(std::uint64_t version, std::string_view text) {
  json::Writer out;
  out.object("metadata", [&] {
    out.text("resourceVersion", std::to_string(version));
    out.object("annotations", [&] {
      if (text.empty()) return out.null(model::key::record);
      out.text(model::key::record, text);
    });
  });
  return out.finish();
}

std::string_view record_annotation(const json::Value& flow) {
  return json::text(at(flow, "metadata", "annotations", model::key::record));
}

}  // namespace

std::optional<Layout> Layout::from_openapi(const json::Value& document) {
  const json::Value& flow = at(document, "components", "schemas", "sh.volcano.flow.v1alpha1.JobFlow");
  if (!flow.IsObject()) return std::nullopt;
  const json::Value& status = at(flow, "properties", "status", "properties");
  if (at(status, "steps").IsNull()) return Layout(Crd::Stock);
  return Layout(json::text(at(status, "conditions", "type")) == "array" ? Crd::Standard : Crd::BesideVolcano);
}

// Only Volcano's controller manager carries out Commands, and every install of it has their CRD.
Layout Layout::in_cluster(const json::Value& openapi_index) const {
  const bool has_manager = at(openapi_index, "paths", "apis/bus.volcano.sh/v1alpha1").IsObject();
  return crd_ == Crd::Standard && has_manager ? Layout(Crd::StandardBesideVolcano) : *this;
}

// Our CRDs give each spec an updatePolicy.
Layout Layout::of(const json::Value& flow) {
  return Layout(at(flow, "spec", "updatePolicy").IsNull() ? Crd::Stock : Crd::Standard);
}

model::RecordRoom Layout::room(const model::Flow& flow) const {
  if (!is_stock()) return {status_room(flow), "move inline jobs into JobTemplates, or split the flow"};
  // Inside an annotation, each quote of the record is escaped.
  return {std::min(status_room(flow) / 2, minus(max_annotation_bytes, flow.meta.annotation_bytes)),
          "on Volcano's stock CRD it must fit in an annotation; install this operator's CRDs"};
}

void Layout::write_status(json::Writer& out, const Draft& draft, Detail detail, Patch& patch) const {
  if (is_stock()) {
    out.object("state", [&] { out.text("phase", model::to_string(draft.record.flow().phase)); });
    write_volcano_fields(out, draft.record, draft.status, detail, true);
    patch.shown_hash = std::hash<std::string_view>()(out.written());
    return;
  }
  // Here neither a list nor a map of conditions can be written, and kstatus takes a flow without them for done. It
  // does wait for one whose generation it has yet to see observed.
  const bool holds_tool_back = crd_ == Crd::StandardBesideVolcano && draft.flow.meta.reapplied &&
                               draft.record.flow().phase != model::Phase::Succeed;
  const model::Status held_back =
      holds_tool_back ? model::Status{0, draft.status.steps, draft.status.conditions, draft.status.outputs}
                      : model::Status();
  write_summary(out, draft.record, holds_tool_back ? held_back : draft.status, crd_ != Crd::Standard);
  out.flag(uses_additions_field, draft.flow.schema.uses_additions);
  const bool has_map = write_volcano_fields(out, draft.record, draft.status, detail, crd_ == Crd::BesideVolcano);
  // kstatus, and so Flux, takes a flow with no conditions for done. It keeps waiting for one with a map.
  if (crd_ == Crd::BesideVolcano && !has_map && draft.record.flow().phase != model::Phase::Succeed)
    out.object("conditions", [] {});
  end_with_record(out, draft, detail, patch);
}

Patch Layout::encode(Place place, const Draft& draft) const {
  if (place == Place::Status) {
    const std::size_t for_annotation = is_stock() ? 2 * room(draft.flow).bytes : 0;
    return shed_until_it_fits(
        draft, std::max(minus(status_room(draft.flow), for_annotation), 2 * slack_bytes), [&](Detail detail) {
          Patch patch{place};
          patch.body = status_patch(draft.version, [&](json::Writer& out) { write_status(out, draft, detail, patch); });
          return patch;
        });
  }
  // Left in place, an old annotation would pass for the record if the stock CRD ever came back.
  if (!is_stock()) return {place, annotation_patch(draft.version, "")};

  Patch patch = shed_until_it_fits(draft, room(draft.flow).bytes, [&](Detail detail) {
    Patch text{place};
    json::Writer out;
    write_summary(out, draft.record, draft.status, false);
    end_with_record(out, draft, detail, text);
    text.body = out.finish();
    return text;
  });
  patch.body = annotation_patch(draft.version, patch.body);
  return patch;
}

// A write under the stock CRD would drop for good the fields that it hides.
std::optional<model::Note> Layout::obstacle(const model::Flow& flow) const {
  if (!flow.schema.lost_additions && !(is_stock() && flow.schema.uses_additions)) return std::nullopt;
  return model::Note{"FieldsDropped",
                     "The flow is left alone, since Volcano's stock CRD has dropped fields of its spec. Apply "
                     "manifests/volcano/crds and, if the flow was changed meanwhile, its own file"};
}

std::string_view Layout::warning() const {
  if (is_stock()) {
    return "Volcano's stock JobFlow CRD is installed. It drops this operator's own fields and conditions, and limits "
           "the size of a flow; apply manifests/volcano/crds to get them";
  }
  if (crd_ != Crd::StandardBesideVolcano) return {};
  return "Volcano is installed, but the JobFlow CRD is that for a cluster without it. Volcano cannot read a list in "
         "status.conditions, so that field is left out; apply manifests/volcano/crds";
}

bool has_record_annotation(const json::Value& flow) {
  return !record_annotation(flow).empty();
}

const json::Value* find_record_holder(const json::Value& flow, json::Document& annotation) {
  const json::Value& status = at(flow, "status");
  const json::Value* holder = at(status, "record").IsObject() ? &status : nullptr;
  if (record_annotation(flow).empty()) return holder;
  try {
    annotation = json::parse(record_annotation(flow));
  } catch (const json::ParseError& error) {
    if (holder != nullptr) return holder;
    throw UnreadableRecord(fmt::format("the annotation {} holds {}", model::key::record, error.what()));
  }
  if (json::text(at(annotation, "record", "uid")) != json::text(at(flow, "metadata", "uid"))) return holder;
  return holder != nullptr && read_mark(status).sequence >= read_mark(annotation).sequence ? holder : &annotation;
}

std::optional<std::uint64_t> shown_fingerprint(const json::Value& flow, Place place) {
  const auto of = [](const json::Value& holder) { return json::too_deep(holder) ? 0 : shown_fingerprint(holder); };
  if (place == Place::Status) return of(at(flow, "status"));
  if (record_annotation(flow).empty()) return std::nullopt;
  // It counts only if it is what the record would be loaded from.
  json::Document annotation;
  const bool holds_it = find_record_holder(flow, annotation) == &annotation && at(flow, "status", "record").IsNull();
  return holds_it ? of(annotation) : 0;
}

std::uint64_t shown_fingerprint(const Patch& patch) {
  const json::Document body = json::parse(patch.body);
  if (patch.place == Place::Status) return shown_fingerprint(at(json::items(body).front(), "value"));
  return shown_fingerprint(json::parse(record_annotation(body)));
}

}  // namespace jobflow::store
