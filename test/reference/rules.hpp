// The rules of docs/reference/edits.md and controls.md, written to be read rather than to be quick. They share no code
// with the planner. Jobs start and stop at once here, nothing is retried, and the update policy is Rerun.
#pragma once

#include <optional>
#include <set>

#include "reference/sketch.hpp"

namespace jobflow::reference {

class Rules {
 public:
  explicit Rules(Sketch flow);

  void happen(const Event& event);
  void edit(Sketch flow);

  std::vector<Event> possible_events() const;
  Sight sight() const;
  // Two histories with the same text have the same future.
  std::string state() const;

 private:
  enum class State : std::uint8_t { Waiting, Running, Succeeded, Failed, Skipped, Cancelled };
  enum class Cause : std::uint8_t { None, Condition, Success, Failure, Stop };  // from mild to grave

  // What has become of a step or an item: a run, a skip, or nothing yet.
  struct Outcome {
    State state = State::Waiting;
    Cause cause = Cause::None;
    bool ran = false;
    int version = 0;
    std::optional<Guard> false_guard;
    std::set<std::string> after;  // the ids of all that it came after, directly or not
    std::string source;           // the id of the step whose output its `if` looked at, if that had ended
    bool spared = false;          // an edit has asked for it, so it runs through the halt of a policy

    bool stopped() const { return state == State::Skipped || state == State::Cancelled; }
    bool ended() const { return state != State::Waiting && state != State::Running; }
  };

  struct Progress {
    Outcome whole;
    std::vector<Outcome> items;
    int runs_gone = 0;
    int skips_gone = 0;
    std::set<std::string> approved_work;
  };

  struct Condition {
    bool holds = false;
    Cause lost = Cause::None;
    bool by_guard = false;
  };

  // running.cpp
  void settle();
  bool stop_or_skip(const StepSketch& step, int item, Cause halt);
  bool conclude(const StepSketch& step, Cause halt);
  std::optional<Outcome> end_by_items(const StepSketch& step) const;
  void begin(const StepSketch& step, Outcome& outcome, State state, const Condition& condition);
  Condition condition_of_target(const StepSketch& step, const std::string& target) const;
  Condition condition_of_targets(const StepSketch& step) const;
  Condition condition(const StepSketch& step, int item) const;
  bool passes_guard(const StepSketch& step, int item) const;
  bool lacks_approval(const StepSketch& step) const;
  std::string work_of(const StepSketch& step) const;
  Cause why_skip(const StepSketch& step, const Outcome& outcome, const Condition& condition, Cause halt) const;
  bool is_halted(const StepSketch& step, const Outcome& outcome, Cause halt) const;
  bool has_ground(Cause halt) const;
  Cause policy_halt() const;
  bool is_handler(const StepSketch& step) const;
  bool is_at_rest(const StepSketch& step) const;
  std::string id_of(const std::string& step) const;
  void spare_nothing();
  std::string phase() const;

  // editing.cpp
  struct Asked;
  bool review(const StepSketch& step, int item, Asked& asked);
  bool review_whole(const StepSketch& step, Asked& asked);
  bool follows_its_targets(const StepSketch& step, const Outcome& outcome) const;
  bool has_cause(const StepSketch& step, int item, const Outcome& outcome) const;
  void run_again(const StepSketch& step, int item);
  void take_away(const StepSketch& step, int item);

  // An `item` of -1 is the step as a whole.
  Outcome& of(const std::string& step, int item = -1);
  const Outcome& of(const std::string& step, int item = -1) const;
  // What has jobs: the step's items, or else the step.
  static std::vector<int> units(const StepSketch& step);

  Sketch flow_;
  std::map<std::string, Progress> steps_;
  std::map<std::string, int> starts_;
};

}  // namespace jobflow::reference
