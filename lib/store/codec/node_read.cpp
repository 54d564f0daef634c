#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/numbers.hpp"
#include "model/record/size.hpp"
#include "store/codec/node_tags.hpp"
#include "store/codec/node_text.hpp"
#include "store/fields.hpp"

namespace jobflow::store {
namespace {

// A short line can stand for much, by ranges and shared texts. No record that was written here comes near this.
constexpr std::size_t max_expanded_bytes = std::size_t{16} << 20U;
constexpr std::int64_t largest_count = std::numeric_limits<std::int32_t>::max();
constexpr std::size_t max_extensions = 256;

std::int64_t number(std::string_view text, std::int64_t least, std::int64_t most) {
  std::int64_t value = 0;
  if (!take_number(text, value, number_base) || !text.empty() || value < least || value > most) {
    throw UnreadableRecord("a number is out of range");
  }
  return value;
}

std::uint32_t count(std::string_view text) {
  return static_cast<std::uint32_t>(number(text, 0, largest_count));
}

model::Definition definition(std::string_view text) {
  std::optional<model::Definition> parsed = model::Definition::parse(text);
  if (!parsed) throw UnreadableRecord("a definition is no list of digests");
  return std::move(*parsed);
}

}  // namespace

void NodeReader::read(std::string_view line, std::string_view step, model::NodeRecord& node) {
  const std::size_t state = line.empty() ? std::string_view::npos : state_letters.find(line.front());
  if (state == std::string_view::npos) throw UnreadableRecord("its state is unknown");
  node.state = static_cast<model::NodeState>(state);
  node.attempt = node.run.number = implied_attempt(node.state);
  job_length_.reset();
  spend(line.size());
  for (line.remove_prefix(1); !line.empty();) {
    const std::string_view field = line.substr(0, line.find(' ', 1));
    if (field.size() < 2 || field.front() != ' ') throw UnreadableRecord("a field has no tag");
    read_field(field[1], field.substr(2), node);
    line.remove_prefix(field.size());
  }
  node.run.outputs = model::Outputs(std::exchange(outputs_, {}));
  node.run.extensions = model::Sparse(std::exchange(extensions_, {}));
  node.run.pod_failure = model::Sparse(std::exchange(pod_failure_, {}));
  if (node.run.number > node.attempt) throw UnreadableRecord("its run is past its attempt");
  if (node.stopped() == (node.skip_cause == model::SkipCause::None)) throw UnreadableRecord("its skip has no cause");
  if (node.job.empty() && !node.is_item()) node.job = derived_job(tables_.flow, step, node, job_length_);
  spend(node.job.size());
}

model::NodeRecord NodeReader::item_like(const model::NodeRecord& alike, model::NodeId id, std::string_view step,
                                        std::span<const json::Value>& values) {
  if (!alike.past.empty() || !alike.details.history.empty()) throw UnreadableRecord("an item has a step's fields");
  model::NodeRecord item = alike;
  item.id = id;
  if (item.job.empty()) item.job = derived_job(tables_.flow, step, item, job_length_);
  spend(alike.job.size() + item.reason->size() + item.pack_domain->size() + item.details.message->size() +
        item.details.rerun_cause->size());
  const auto take_value = [&] {
    if (values.empty()) throw UnreadableRecord("an item lacks the values of its outputs");
    return std::string(json::text(std::exchange(values, values.subspan(1)).front()));
  };
  model::TextMap outputs = *alike.run.outputs;
  for (auto& [name, value] : outputs) {
    value = take_value();
    spend(name.size());
  }
  item.run.outputs = model::Outputs(std::move(outputs));
  if (!alike.run.result_key.empty()) item.run.result_key = take_value();
  return item;
}

void NodeReader::read_field(char tag, std::string_view value, model::NodeRecord& node) {
  switch (tag) {
    case tag::attempt:
      node.attempt = count(value);
      node.run.number = node.attempt * implied_attempt(node.state);
      break;
    case tag::run:
      node.run.number = count(value);
      break;
    case tag::retries:
      node.run.retries = count(value);
      break;
    case tag::retry_at:
      node.run.retry_at = model::Time(model::Duration(number(value, 0, last_millisecond)));
      break;
    case tag::running_since:
      node.run.running_since = model::Time(model::Duration(number(value, 0, last_millisecond)));
      [[fallthrough]];
    case tag::was_running:
      node.run.was_running = true;
      break;
    case tag::pod_cause:
      pod_failure_.cause = text(value);
      break;
    case tag::exit_code:
      pod_failure_.exit_code =
          number(value, std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max());
      break;
    case tag::rerun:
      node.rerun = number(value, 0, std::numeric_limits<std::int64_t>::max());
      break;
    case tag::retry_failed:
      node.retry_failed = count(value);
      break;
    case tag::unlisted:
      node.unlisted = node.is_item();
      break;
    case tag::item_definition:
      node.run.definition = definition(text(value));
      break;
    case tag::aborted:
      node.aborted = true;
      [[fallthrough]];
    case tag::cancelling:
      node.cancelling = true;
      break;
    case tag::reopened:
      node.reopened = true;
      break;
    case tag::outdated:
      node.run.outdated = true;
      break;
    case tag::definition:
      node.run.definition = definition(value);
      break;
    case tag::newer_definition:
      node.run.newer_definition = definition(value);
      break;
    case tag::pack_domain:
      node.pack_domain = text(value);
      break;
    case tag::job_length:
      job_length_ = number(value, 0, max_name_bytes);
      break;
    case tag::job:
      node.job = text(value);
      break;
    case tag::reason:
      node.reason = text(value);
      break;
    case tag::past_run:
      spend(sizeof(model::PastRun));
      node.past.push_back({static_cast<model::RunNumber>(number(value, -largest_count, largest_count))});
      break;
    case tag::after:
      if (node.past.empty()) {
        node.after = runs(value);
      } else {
        node.past.back().after = runs(value);
      }
      break;
    default:
      read_skip(tag, value, node);
  }
}

void NodeReader::read_skip(char tag, std::string_view value, model::NodeRecord& node) {
  if (tag == tag::skip_cause) {
    node.skip_cause = static_cast<model::SkipCause>(number(value, 0, static_cast<int>(model::SkipCause::Interruption)));
  } else if (tag == tag::skip_number) {
    node.skip.number = -model::run_number(count(value));
  } else if (tag == tag::if_digest) {
    node.skip.if_digest = static_cast<std::uint32_t>(number(value, 0, std::numeric_limits<std::uint32_t>::max()));
  } else if (tag == tag::for_failed_twin) {
    node.skip.for_failed_twin = true;
  } else {
    read_value(tag, value, node);
  }
}

void NodeReader::read_value(char tag, std::string_view value, model::NodeRecord& node) {
  const auto digest = [&] {
    return static_cast<model::TemplateDigest>(number(value, 0, std::numeric_limits<std::int64_t>::max()));
  };
  if (tag == tag::template_digest) {
    node.run.made_from.digest = digest();
  } else if (tag == tag::newer_template) {
    node.run.made_from.newer = digest();
  } else if (tag == tag::template_kept) {
    node.run.made_from.kept = true;
  } else if (tag == tag::must_run) {
    node.must_run = true;
  } else if (tag == tag::result_key) {
    // item_like() puts an item's own in its place.
    node.run.result_key = std::string(node.is_item() ? "?" : value);
  } else if (tag == tag::rerun_at) {
    node.rerun_at = model::Time(model::Duration(number(value, 0, last_millisecond)));
  } else if (tag == tag::output_name && outputs_.size() < model::max_outputs) {
    spend(sizeof(model::TextMap::value_type));
    outputs_.try_emplace(text(value));
  } else if (tag == tag::output_value && !outputs_.empty()) {
    // Outputs and extensions stand in the order of their names.
    outputs_.rbegin()->second = text(value);
  } else if (tag == tag::extension_name && extensions_.size() < max_extensions) {
    spend(sizeof(model::TextMap::value_type));
    extensions_.try_emplace(text(value));
  } else if (tag == tag::extension_value && !extensions_.empty()) {
    extensions_.rbegin()->second = text(value);
  } else {
    read_detail(tag, value, node.details);
  }
}

void NodeReader::read_detail(char tag, std::string_view value, model::NodeDetails& details) {
  const auto time = [&] {
    const std::int64_t epoch = tables_.epoch.time_since_epoch().count() / 1000;
    return tables_.epoch + std::chrono::seconds(number(value, -epoch, last_millisecond / 1000 - epoch));
  };
  if (tag == tag::message) {
    details.message = text(value);
  } else if (tag == tag::block_reason) {
    details.block = model::Sparse(model::Note{text(value)});
  } else if (tag == tag::block_message && details.block) {
    details.block = model::Sparse(model::Note{details.block->reason, text(value)});
  } else if (tag == tag::rerun_cause) {
    details.rerun_cause = text(value);
  } else if (tag == tag::start_time) {
    details.start_time = time();
  } else if (tag == tag::completion_time) {
    details.completion_time = time();
  } else if (tag == tag::phase && details.history.size() < model::max_phase_changes) {
    details.history.push_back({text(value)});
  } else if (tag == tag::phase_time && !details.history.empty()) {
    details.history.back().since = time();
  } else {
    throw UnreadableRecord(fmt::format("the tag {} is unknown or out of place", model::shown(std::string(1, tag))));
  }
}

const std::string& NodeReader::text(std::string_view position) {
  const std::string& found = tables_.texts[number(position, 0, std::ssize(tables_.texts) - 1)];
  spend(found.size());
  return found;
}

model::RunRefs NodeReader::runs(std::string_view ranges) {
  const auto placed = model::decode_ranges(ranges, number_base, tables_.ids.size(), model::max_run_refs);
  if (!placed) throw UnreadableRecord("what it came after is no list of runs");
  spend(placed->size() * sizeof(model::RunRef));
  model::RunRefs refs;
  refs.reserve(placed->size());
  for (const auto [position, run] : *placed) refs.push_back({tables_.ids[position], run});
  std::ranges::sort(refs);
  return refs;
}

void NodeReader::spend(std::size_t bytes) {
  bytes_ += bytes;
  if (bytes_ > max_expanded_bytes) throw UnreadableRecord("it stands for more than any flow's record holds");
}

}  // namespace jobflow::store
