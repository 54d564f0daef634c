#include "store/history_entry.hpp"

#include <fmt/format.h>

#include "base/base64.hpp"
#include "base/digest.hpp"
#include "base/numbers.hpp"
#include "model/names.hpp"
#include "store/fields.hpp"

namespace jobflow::store {
namespace {

using json::at;

// Its quotes are escaped in the entry, which has to fit in etcd.
constexpr std::size_t max_text_bytes = std::size_t{900} << 10U;

std::string_view if_it_fits(std::string_view text) {
  return text.size() <= max_text_bytes ? text : "";
}

void write(json::Writer& out, const EditHistory& edit) {
  out.object("edit", [&] {
    out.number("generation", edit.generation);
    out.text_if_any("manager", edit.manager);
    out.text_if_any("summary", edit.summary);
    out.text_if_any("spec", if_it_fits(edit.spec));
  });
}

void write(json::Writer& out, const AttemptHistory& attempt) {
  out.object("attempt", [&] {
    out.text("step", attempt.step);
    out.text_if_any("item", attempt.item);
    out.text("node", std::to_string(attempt.node));
    out.number("number", attempt.attempt);
    out.text_if_any("job", attempt.job);
    out.text("state", attempt.was_cancelled ? "Cancelled" : "Failed");
    out.text_if_any("reason", attempt.cause.reason);
    out.text_if_any("message", attempt.cause.message);
    write_time(out, "startTime", attempt.start_time);
    out.text_if_any("pod", attempt.pod);
    out.text_if_any("container", attempt.container);
    out.text_if_any("log", encode_base64(attempt.log));
  });
}

void write(json::Writer& out, const FlowHistory& flow) {
  out.object("deleted", [&] {
    out.number("generation", flow.generation);
    write_time(out, "expires", flow.expires);
    out.text_if_any("object", if_it_fits(flow.object));
  });
}

AttemptHistory read_attempt(const json::Value& fields) {
  return {.step = text_at(fields, "step"),
          .item = text_at(fields, "item"),
          .node = parse_integer<model::NodeId>(json::text(at(fields, "node"))).value_or(0),
          .attempt = static_cast<model::Attempt>(json::integer(at(fields, "number")).value_or(0)),
          .job = text_at(fields, "job"),
          .was_cancelled = json::text(at(fields, "state")) == "Cancelled",
          .cause = {text_at(fields, "reason"), text_at(fields, "message")},
          .start_time = read_time(at(fields, "startTime")),
          .pod = text_at(fields, "pod"),
          .container = text_at(fields, "container"),
          .log = decode_base64(json::text(at(fields, "log"))).value_or("")};
}

}  // namespace

std::string name_of(const HistoryEntry& entry) {
  const std::string flow = digest(entry.flow_uid, 12);
  if (const auto* edit = std::get_if<EditHistory>(&entry.content))
    return fmt::format("{}-edit-{}", flow, edit->generation);
  if (const auto* attempt = std::get_if<AttemptHistory>(&entry.content))
    return fmt::format("{}-attempt-{:x}-{}", flow, attempt->node, attempt->attempt);
  return fmt::format("{}-deleted-{}", flow, std::get<FlowHistory>(entry.content).generation);
}

std::string encode_history_entry(const HistoryEntry& entry) {
  json::Writer out;
  out.text("apiVersion", model::flow_group_version);
  out.text("kind", "HistoryEntry");
  out.object("metadata", [&] {
    out.text("name", name_of(entry));
    out.object("labels", [&] {
      out.text(model::key::flow, model::label_value(entry.flow));
      if (std::holds_alternative<FlowHistory>(entry.content)) out.text(model::key::deleted_flow, "true");
    });
  });
  out.object("spec", [&] {
    out.text("flow", entry.flow);
    out.text("flowUID", entry.flow_uid);
    if (entry.root_uid != entry.flow_uid) out.text("rootUID", entry.root_uid);
    write_time(out, "time", entry.time);
    std::visit([&](const auto& content) { write(out, content); }, entry.content);
  });
  return out.finish();
}

std::optional<HistoryEntry> decode_history_entry(const json::Value& object) {
  const json::Value& spec = at(object, "spec");
  HistoryEntry entry{text_at(spec, "flow"), text_at(spec, "flowUID"),
                     text_at(spec, at(spec, "rootUID").IsNull() ? "flowUID" : "rootUID"),
                     read_time(at(spec, "time")).value_or(model::Time())};
  const auto generation_in = [](const json::Value& fields) {
    return json::integer(at(fields, "generation")).value_or(0);
  };
  if (const json::Value& edit = at(spec, "edit"); edit.IsObject()) {
    entry.content =
        EditHistory{generation_in(edit), text_at(edit, "manager"), text_at(edit, "summary"), text_at(edit, "spec")};
  } else if (const json::Value& attempt = at(spec, "attempt"); attempt.IsObject()) {
    entry.content = read_attempt(attempt);
  } else if (const json::Value& flow = at(spec, "deleted"); flow.IsObject()) {
    entry.content = FlowHistory{generation_in(flow), read_time(at(flow, "expires")).value_or(model::Time()),
                                text_at(flow, "object")};
  } else {
    return std::nullopt;
  }
  return entry;
}

}  // namespace jobflow::store
