#include "model/record/record.hpp"

#include <algorithm>
#include <utility>

namespace jobflow::model {
namespace {

// Copies of these values share their storage.
template <class Value>
void share_if_equal(Value& value, Value& last) {
  if (value != last) last = value;
  value = last;
}

}  // namespace

Record::Record(FlowRecord flow, std::vector<NodeRecord> nodes, std::vector<NodeId> steps)
    : flow_(std::move(flow)), steps_(std::move(steps)) {
  for (NodeRecord& node : nodes) restore(std::move(node));
  number_steps();
}

bool Record::restore(NodeRecord node) {
  any_reopened_ = any_reopened_ || node.reopened;
  share_with_last(node);
  const std::size_t before = nodes_.size();
  nodes_.put({std::move(node)});
  return nodes_.size() > before;
}

void Record::share_with_last(NodeRecord& node) {
  if (!node.is_item()) return;
  auto& [definition, after] = last_items_[node.group];
  if (node.has_run()) share_if_equal(node.run.definition, definition);
  if (node.after.size() > 0) share_if_equal(node.after, after);
}

const NodeRecord* Record::find(NodeId id) const {
  const Entry* entry = nodes_.find(id);
  return entry == nullptr ? nullptr : &entry->node;
}

std::optional<StepIndex> Record::step_of(NodeId id) const {
  const Entry* entry = nodes_.find(id);
  if (entry == nullptr || entry->node.unlisted) return std::nullopt;
  return entry->node.is_item() ? step_of(entry->node.group) : entry->step;
}

bool Record::has_leftovers() const {
  return std::ranges::any_of(nodes_.entries(), [](const Entry& entry) {
    return !entry.node.past.empty() || (entry.node.is_item() ? entry.node.unlisted : !entry.step);
  });
}

void Record::number_steps() {
  for (StepIndex step = 0; step < steps_.size(); ++step) nodes_.at(steps_[step]).step = step;
}

const RunRefs* Record::predecessors(RunRef run) const {
  const NodeRecord* node = find(run.node);
  if (node == nullptr) return nullptr;
  if (node->has_run_or_skip() && node->current_run() == run) return &*node->after;
  const auto past = std::ranges::find(node->past, run.run, &PastRun::number);
  return past == node->past.end() ? nullptr : &past->after;
}

void Record::mark_all_unstored() {
  steps_changed_at_ = ++revision_;
  for (const NodeRecord& node : nodes()) change_attempt(node.id);
}

std::vector<NodeId> Record::take_changed() {
  std::erase_if(changed_, [&](NodeId id) {
    Entry* entry = nodes_.find(id);
    if (entry != nullptr) entry->listed_as_changed = false;
    return entry == nullptr;
  });
  return std::exchange(changed_, {});
}

FlowRecord& Record::change_flow() {
  ++revision_;
  if (std::exchange(owes_recheck_, false)) flow_.recheck = true;
  return flow_;
}

const std::string* FlowRecord::extension(std::string_view name) const {
  const auto found = extensions->find(name);
  return found == extensions->end() ? nullptr : &found->second;
}

void Record::set_extension(std::string_view name, std::optional<std::string> value) {
  const std::string* known = flow_.extension(name);
  if (known == nullptr ? !value : value == *known) return;
  TextMap extensions = *flow_.extensions;
  extensions.erase(std::string(name));
  if (value) extensions.emplace(name, std::move(*value));
  change_flow().extensions = Sparse(std::move(extensions));
}

std::vector<JobKind> recorded_kinds(const FlowRecord& flow) {
  std::vector<JobKind> kinds;
  const std::string* list = flow.extension(extension::kinds);
  for (const auto line : std::views::split(list != nullptr ? std::string_view(*list) : "", '\n')) {
    const std::string_view text(line.begin(), line.end());
    if (const std::size_t space = text.find(' '); space != std::string_view::npos)
      kinds.emplace_back(text.substr(0, space), text.substr(space + 1));
  }
  return kinds;
}

void record_kind(Record& record, const JobKind& kind) {
  const std::string* list = record.flow().extension(extension::kinds);
  record.set_extension(extension::kinds, (list != nullptr ? *list + "\n" : "") + kind->api_version + " " + kind->kind);
}

void Record::set_halt(SkipCause policy) {
  // To learn the halt of an older record is no reason to write it.
  if (flow_.halt != policy) (flow_.halt ? change_flow() : flow_).halt = policy;
}

void Record::time_out(Duration limit) {
  change_flow().timed_out_after = limit;
  last_setback_ = revision_;
}

Record::Entry& Record::touch(NodeId id) {
  Entry& entry = nodes_.at(id);
  if (trial_ != nullptr && !entry.on_trial) trial_->changed_.push_back(entry);
  entry.on_trial = trial_ != nullptr;
  return entry;
}

NodeRecord& Record::change(NodeId id) {
  Entry& entry = touch(id);
  change_flow();
  if (!std::exchange(entry.listed_as_changed, true)) changed_.push_back(id);
  return entry.node;
}

NodeRecord& Record::change_attempt(NodeId id) {
  NodeRecord& node = change(id);
  nodes_.at(id).decided_at = revision_;
  return node;
}

Record::Trial::Trial(Record& record) : record_(record) {
  auto nodes = std::exchange(record.nodes_, {});
  before_ = record;
  record.nodes_ = std::move(nodes);
  record.trial_ = this;
}

// NOLINTNEXTLINE(bugprone-exception-escape): it throws only if memory runs out, and half an undo is of no use.
Record::Trial::~Trial() {
  if (record_.trial_ == nullptr) {
    for (const Entry& entry : changed_) added_.push_back(entry.node.id);
    for (const NodeId id : added_) {
      if (Entry* entry = record_.nodes_.find(id)) entry->on_trial = false;
    }
    return;
  }
  for (const NodeId id : added_) record_.nodes_.erase(id);
  for (Entry& entry : changed_) record_.nodes_.put(std::move(entry));
  before_.nodes_ = std::move(record_.nodes_);
  record_ = std::move(before_);
  for (Entry& entry : record_.nodes_.entries()) entry.step.reset();
  record_.number_steps();
}

}  // namespace jobflow::model
