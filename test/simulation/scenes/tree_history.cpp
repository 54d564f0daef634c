// A tree of two or three flows, each inside the middle step of the one above it.
//
// The container steps s0, s1, ... form one chain, which leads down the tree and up again. Each is given its own
// parameter, and the uid of the job before it. So the root's output tells which job of each step it rests on.
#include <algorithm>

#include "simulation/scenes/pod_scene.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::string_view root_name = "root";
constexpr std::string_view sub_flow = "sub";

std::string step_at(int position) {
  return fmt::format("s{}", position);
}

std::string param_at(int position) {
  return fmt::format("v{}", position);
}

std::string output_of(std::string_view step) {
  return fmt::format("$(steps.{}.outputs.job)", step);
}

void raise_counter(json::Editor spec, std::string_view step, std::string_view counter) {
  for (json::Value& each : json::items(spec.list("flows"))) {
    if (!step.empty() && json::text(at(each, "name")) != step) continue;
    json::Editor(each, spec.allocator()).set(counter, json::integer(at(each, counter)).value_or(0) + 1);
  }
}

class TreeHistory : public PodScene {
 public:
  using PodScene::PodScene;

  void run() {
    failure_percent_ /= 2;
    store_.listen([this](const Event& event) { check_success(*event.object); });
    apply(Kind::Flow, root_name, [&](json::Editor spec) { write_level(spec, 0); });
    deployment_.elect();
    for (int rounds = dice_.between(1, 2); rounds > 0; --rounds) play_round([this] { act(); });
    bring_to_success();
    (this->*dice_.one_of({&TreeHistory::check_one_edit, &TreeHistory::check_edit_of_suspended_child,
                          &TreeHistory::check_retry, &TreeHistory::check_stop, &TreeHistory::check_suspend}))();
    check_restart_writes_nothing();
  }

 private:
  // The flow of a level holds the positions from that level's number to this one.
  int last_of(int level) const { return 2 * levels_ - level; }
  ObjectPtr root() const { return store_.find(Kind::Flow, root_name); }

  void write_level(json::Editor spec, int level) {
    const auto add_step = [&](int position, const std::string& from) {
      json::Editor env = add_container_step(spec, step_at(position), dice_.percent(50)).object("env");
      env.set("VERSION", fmt::format("$(params.{})", param_at(position))).set("FROM", from);
    };
    spec.object("params").set("from", "nothing");
    for (int position = level; position <= last_of(level); ++position)
      spec.object("params").set(param_at(position), "0");
    add_step(level, "$(params.from)");
    const bool is_leaf = level + 1 == levels_;
    if (is_leaf) {
      add_step(level + 1, output_of(step_at(level)));
    } else {
      write_sub_flow(spec.append_object("flows").set("name", sub_flow).object("flow"), level + 1);
    }
    add_step(last_of(level), output_of(is_leaf ? step_at(level + 1) : std::string(sub_flow)));
    spec.object("outputs").set("job", output_of(step_at(last_of(level))));
  }

  void write_sub_flow(json::Editor flow, int level) {
    flow.object("params").set("from", output_of(step_at(level - 1)));
    for (int position = level; position <= last_of(level); ++position)
      flow.object("params").set(param_at(position), fmt::format("$(params.{})", param_at(position)));
    if (dice_.percent(60)) return write_level(flow.object("spec"), level);
    const std::string name = fmt::format("level{}", level);
    flow.set("template", name);
    apply(Kind::FlowTemplate, name, [&](json::Editor spec) { write_level(spec, level); });
  }

  void change_param(const ObjectPtr& flow, int position) {
    edit(flow,
         [&](json::Editor spec) { spec.object("params").set(param_at(position), std::to_string(store_.version())); });
  }

  void set_flag(const ObjectPtr& flow, std::string_view field, bool value) {
    edit(flow, [&](json::Editor spec) { spec.set_flag(field, value); });
  }

  void retry() {
    edit(root(), [](json::Editor spec) { raise_counter(spec, "", "retry"); });
  }

  void rerun_child() {
    edit(root(), [](json::Editor spec) { raise_counter(spec, sub_flow, "rerun"); });
  }

  void act() {
    const int roll = dice_.between(0, 99);
    if (roll < 45) return change_param(root(), dice_.between(0, last_of(0)));
    if (roll < 57) return retry();
    if (roll < 63) return rerun_child();
    if (roll < 82) return set_flag(root(), dice_.one_of({"stop", "suspend"}), dice_.percent(60));
    const int level = dice_.between(1, levels_ - 1);
    const ObjectPtr child = flow_at(level);
    if (!child) return;
    if (roll < 90) return set_flag(child, dice_.one_of({"stop", "suspend"}), true);
    is_edited_by_hand_ = true;
    change_param(child, dice_.between(level, last_of(level)));
  }

  // The newest flow of that level, or null.
  ObjectPtr flow_at(int level) const {
    const ObjectPtr above = level == 0 ? nullptr : flow_at(level - 1);
    if (!above) return level == 0 ? root() : nullptr;
    const json::Document body = json::parse(above->text);
    return store_.find(Kind::Flow, json::text(at(named(at(body, "status", "steps"), sub_flow), "job")));
  }

  void bring_to_success() {
    failure_percent_ = 0;
    edit(root(), [](json::Editor spec) { spec.erase("stop").erase("suspend"); });
    director_.come_to_rest();
    if (phase_of(*root()) == "Failed") retry();
    expect("Succeed");
    if (!is_edited_by_hand_) return;
    rerun_child();
    expect("Succeed");
    is_edited_by_hand_ = false;
  }

  void expect(std::string_view phase) {
    director_.come_to_rest();
    require(phase_of(*root()) == phase, "the root is {}, and not {}", phase_of(*root()), phase);
  }

  void expect_after_faults(std::string_view phase) {
    play_round([] {});
    expect(phase);
  }

  // Of the starts after the first `skipped`.
  std::ptrdiff_t count_starts(std::size_t skipped, std::string_view step) const {
    return std::count_if(std::next(starts_.begin(), static_cast<std::ptrdiff_t>(skipped)), starts_.end(),
                         [&](const Start& start) { return start.step == step && !is_repeat(start); });
  }

  bool is_repeat(const Start& start) const {
    const Start* before = previous(start);
    return before != nullptr && before->number >= start.number;
  }

  void check_runs_once_from(std::size_t skipped, int first) const {
    for (int position = 0; position <= last_of(0); ++position) {
      const std::ptrdiff_t runs = count_starts(skipped, step_at(position));
      require(runs == (position < first ? 0 : 1), "s{} runs {} times, where s{} was the first to do", position, runs,
              first);
    }
  }

  void check_one_edit() {
    const int position = dice_.between(0, last_of(0));
    const std::size_t skipped = starts_.size();
    std::vector<ObjectPtr> before;
    for (int level = 1; level < levels_; ++level) before.push_back(flow_at(level));
    change_param(root(), position);
    expect_after_faults("Succeed");
    check_runs_once_from(skipped, position);
    for (int level = 1; level < levels_; ++level) {
      const Object& old = *before.at(level - 1);
      const ObjectPtr now = flow_at(level);
      require((now->uid != old.uid) == (position < level), "an edit of s{} {} the flow {}", position,
              position < level ? "keeps" : "replaces", old.name);
      const std::int64_t edits = now->generation - old.generation;
      require(position < level || edits == (position <= last_of(level) ? 1 : 0), "{} is edited {} times", old.name,
              edits);
    }
  }

  void check_edit_of_suspended_child() {
    const int position = dice_.between(1, last_of(1));
    const std::size_t skipped = starts_.size();
    suspends_edited_children_ = true;
    change_param(root(), position);
    expect_after_faults("Succeed");
    check_runs_once_from(skipped, position);
  }

  void check_retry() {
    const int position = dice_.between(0, last_of(0));
    failing_step_ = step_at(position);
    change_param(root(), position);
    expect_after_faults("Failed");
    const json::Document body = json::parse(root()->text);
    const std::string_view message = json::text(at(named(at(body, "status", "steps"), sub_flow), "message"));
    require(position == 0 || position == last_of(0) || message.find("Step " + failing_step_) != std::string::npos,
            "'{}' does not name {}", message, failing_step_);
    failing_step_.clear();
    const std::size_t skipped = starts_.size();
    retry();
    expect_after_faults("Succeed");
    check_runs_once_from(skipped, position);
  }

  // Leaves the pod of one step inside a child running, and returns its position.
  int hold_inner_step() {
    const int position = dice_.between(1, last_of(1));
    kubelet_.hold_pods();
    change_param(root(), position);
    expect("Running");
    return position;
  }

  void check_stop() {
    const int position = hold_inner_step();
    set_flag(root(), "stop", true);
    expect_after_faults("Failed");
    require(std::ranges::none_of(starts_, [&](const Start& start) { return is_at_work(start); }),
            "a pod outlasts the stop of its root");
    kubelet_.release_pods();
    const std::size_t skipped = starts_.size();
    set_flag(root(), "stop", false);
    expect_after_faults("Succeed");
    check_runs_once_from(skipped, position);
  }

  void check_suspend() {
    const int position = hold_inner_step();
    const std::size_t skipped = starts_.size();
    set_flag(root(), "suspend", true);
    expect_after_faults("Running");
    kubelet_.release_pods();
    expect_after_faults("Running");
    require(starts_.size() == skipped, "{} starts under a suspended root", starts_.back().job->name);
    set_flag(root(), "suspend", false);
    expect_after_faults("Succeed");
    check_runs_once_from(skipped, position + 1);
  }

  bool fails(const Run& run) override { return start_of(run.job_uid)->step == failing_step_ || PodScene::fails(run); }

  int level_of(const Object& flow) const {
    return flow.owner_uid.empty() ? 0 : level_of(*start_of(flow.uid)->flow) + 1;
  }

  // Follows the chain back from that job, to where it enters this flow.
  void check_chain(const Object& flow, int position, std::string job_uid) const {
    const json::Document body = json::parse(flow.text);
    for (; position >= level_of(flow); --position) {
      const Start* start = start_of(job_uid);
      require(start != nullptr && start->step == step_at(position) && has_finished(*start),
              "{} rests on '{}', which is no finished job of s{}", flow.name, job_uid, position);
      const std::string_view wanted = json::text(at(at(body, "spec", "params"), param_at(position)));
      require(start->variable("VERSION") == wanted, "generation {} of {} rests on {}, which ran with {} and not {}",
              flow.generation, flow.name, start->job->name, start->variable("VERSION"), wanted);
      job_uid = start->variable("FROM");
    }
  }

  void check_success(const Object& flow) const {
    if (flow.kind != Kind::Flow || phase_of(flow) != "Succeed") return;
    const json::Document body = json::parse(flow.text);
    // A suspended flow keeps its stale runs. The flow above it must not take those, which its own chain shows.
    if (json::is_true(at(body, "spec", "suspend"))) return;
    check_chain(flow, last_of(level_of(flow)), std::string(json::text(at(body, "status", "outputs", "job"))));
  }

  // The operator then often sees the edit and the suspension at once.
  void suspend_soon(const ObjectPtr& child) {
    agenda_.after(0s, [this, child] {
      if (const ObjectPtr same = store_.refresh(*child)) set_flag(same, "suspend", true);
    });
  }

  void judge(const Start& start) override {
    if (start.job->kind != Kind::Flow) return check_chain(*start.flow, start.step[1] - '0' - 1, start.variable("FROM"));
    const Start* before = previous(start);
    if (before != nullptr && before->job->uid == start.job->uid && suspends_edited_children_) suspend_soon(start.job);
    // An edit by hand can reopen a child at the moment when its parent replaces it.
    if (before == nullptr || before->job->uid == start.job->uid || is_edited_by_hand_ || is_crossed(start)) return;
    const ObjectPtr old = store_.refresh(*before->job);
    const json::Document body = json::parse(old ? old->text : "{}");
    const std::string_view shown = json::text(at(body, "status", "state", "phase"));
    require(!is_at_work(*before) && (!old || shown == "Succeed" || shown == "Failed"), "{} starts before {} has ended",
            start.job->name, before->job->name);
  }

  const int levels_ = dice_.between(2, 3);
  std::string failing_step_;
  bool is_edited_by_hand_ = false;
  bool suspends_edited_children_ = false;
  Agenda agenda_{stage_.loop};
};

}  // namespace

void run_tree_history(std::uint64_t seed, bool trace, Tally& tally) {
  TreeHistory(seed, trace, tally).run();
}

}  // namespace jobflow::simulation
