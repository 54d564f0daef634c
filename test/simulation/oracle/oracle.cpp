#include "simulation/oracle/oracle.hpp"

#include <algorithm>

#include "jobs/attempt_annotation.hpp"
#include "simulation/breach.hpp"
#include "simulation/oracle/control_rules.hpp"
#include "simulation/oracle/rules.hpp"
#include "store/read_status.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

// A request is judged by what was true as it was sent, and counts only if it takes effect.
template <class Check>
std::string breach_of(const Check& check) {
  try {
    check();
    return {};
  } catch (const Breach& breach) {
    return breach.what();
  }
}

std::string standing_of(const model::NodeRecord& step, bool marks_skips = true) {
  constexpr std::array states = {"Waiting",   "Live",   "AttemptFailed", "Backoff",
                                 "Succeeded", "Failed", "Skipped",       "Cancelled"};
  constexpr std::array causes = {"", ",skip:Condition", ",skip:Success", ",skip:Failure", ",skip:Interruption"};
  return fmt::format(" {:.3}#{}={}{}{}", step.name,
                     step.stopped() ? step.current_run().run : model::run_number(step.attempt),
                     states.at(static_cast<int>(step.state)), causes.at(static_cast<int>(step.skip_cause)),
                     step.run.outdated && (marks_skips || step.has_run()) ? ",outdated" : "");
}

std::string describe(const model::StoredStatus& stored) {
  const model::Record& record = *stored.record;
  std::string text = fmt::format("generation {} of {}, {}:", record.flow().generation,
                                 stored.status.observed_generation, model::to_string(record.flow().phase));
  for (const model::NodeRecord& step : record.nodes()) {
    text += fmt::format("{}{}{}{}{}", standing_of(step), step.reopened ? ",reopened" : "",
                        step.cancelling ? ",cancelling" : "", step.details.block ? ",blocked" : "",
                        record.in_spec(step.id) ? "" : ",removed");
  }
  return text;
}

void note_what_is_recorded(Ledger& ledger, Instant now, bool late) {
  for (Attempt& attempt : ledger.attempts) {
    const model::NodeRecord* step = ledger.recorded(attempt.step);
    if (step == nullptr || step->attempt < attempt.claim.attempt) continue;
    if (!attempt.recorded_time || (attempt.recorded_late && !late)) {
      // Only now can the last edit apply to it, and what an edit invalidates runs through a halt.
      if (!attempt.recorded_time && attempt.late &&
          attempt.claim.generation < ledger.stored.record->flow().generation) {
        ledger.halted_since_last_edit = false;
      }
      attempt.recorded_time = now;
      attempt.recorded_late = late;
    }
    if (!attempt.result_at && holds_result(*step, attempt.claim.attempt)) attempt.result_at = ledger.generation();
  }
}

void note_halt(Ledger& ledger, const model::Record& record) {
  const auto& before = ledger.stored.record;
  if (record.flow().generation == 0) return;
  const Spec& spec = ledger.spec(record.flow().generation);
  const bool never_edited = record.flow().generation == 1;
  const bool is_new_edit = !never_edited && (!before || before->flow().generation != record.flow().generation);
  if (is_new_edit || ledger.may_follow_a_template()) {
    ledger.halted_since_last_edit = false;
  } else if (never_edited || !is_surely_halted(spec, *before)) {
    ledger.halted_since_last_edit = is_surely_halted(spec, record);
  }
}

}  // namespace

Oracle::Oracle(Stage& stage, Store& store, Cluster& cluster) : stage_(stage), store_(store), cluster_(cluster) {
  store.listen([this](const Event& event) {
    if (event.type == Event::Type::Deleted && is_job(event.object->kind)) job_gone(*event.object);
  });
}

void Oracle::edited(const Object& flow, const Spec& spec) {
  if (!ledgers_.contains(flow.uid)) ledgers_[flow.uid].created = stage_.now();
  ledgers_[flow.uid].specs.emplace(flow.generation, spec);
  ledgers_[flow.uid].edited_templates = &edited_templates_;
}

void Oracle::approved(const Object& flow, const std::string& step, const std::string& token) {
  note_approval(ledgers_.at(flow.uid), step, token);
}

void Oracle::template_edited(const std::string& name) {
  edited_templates_.insert(name);
  for (auto& [uid, ledger] : ledgers_)
    ledger.halted_since_last_edit = ledger.halted_since_last_edit && !ledger.may_follow_a_template();
}

bool Oracle::fits_format_1() const {
  const auto uses_values = [](Generation, const Spec& spec) {
    return spec.param || spec.uses_controls() ||
           std::ranges::any_of(spec.steps, [](const Step& step) { return step.definition.output; });
  };
  return edited_templates_.empty() && std::ranges::none_of(ledgers_, [&](const auto& entry) {
           return entry.second.in_some_spec(1, entry.second.generation(), uses_values);
         });
}

void Oracle::upgraded() {
  for (auto& [uid, ledger] : ledgers_) {
    for (Attempt& attempt : ledger.attempts) attempt.template_revision.reset();
    // Format 1 has the flow's start in whole seconds.
    ledger.created -= 1s;
  }
}

void Oracle::inherited(const ObjectPtr& job, const Step& step) {
  Ledger& ledger = ledgers_.at(job->owner_uid);
  Attempt attempt{.step = step.name,
                  .claim = {.generation = 1},
                  .definition = step.definition,
                  .job = job,
                  .life = &cluster_.life(*job),
                  .recorded_time = stage_.now()};
  for (const std::string& target : step.targets) attempt.ancestry.add(*ledger.latest(target));
  ledger.attempts.push_back(std::move(attempt));
}

void Oracle::shown(const Object& object, bool deleted) {
  if (object.kind != Kind::Flow) return;
  Ledger& ledger = ledgers_.at(object.uid);
  ledger.first_seen = std::min(ledger.first_seen, stage_.now());
  if (object.version >= ledger.late_version)
    ledger.late_version_seen = std::min(ledger.late_version_seen, stage_.now());
  ledger.seen = std::max(ledger.seen, object.generation);
  ledger.deletion_seen = ledger.deletion_seen || deleted || object.deleting;
}

// Asked for a flow, the server may answer with a later namesake, and then nobody waits for the reply.
void Oracle::read(const Object& object, Instant asked) {
  if (object.kind == Kind::Flow && ledgers_.at(object.uid).first_seen < asked) shown(object, false);
}

Witness::Arrival Oracle::requested(const kube::Request& request, const Target& target) {
  using enum kube::Method;
  if (request.method != Get) {
    for (auto& [uid, ledger] : ledgers_) note_deadlines(ledger, stage_.now());
  }
  if (target.kind == Kind::Flow && request.method == Delete) return flow_delete();
  if (target.kind == Kind::Flow && request.method == Patch) {
    return [this, name = target.name](const kube::Response& reply, bool late) {
      if (reply.ok()) flow_written(*store_.find(Kind::Flow, name), late);
    };
  }
  if (!target.kind || !is_job(*target.kind)) return {};
  if (request.method == Post) return job_create(*target.kind, request.body);
  if (request.method == Delete) return job_delete(target, request.body);
  return [this, target](const kube::Response&, bool) { jobs_looked_for(target); };
}

Witness::Arrival Oracle::job_create(Kind kind, const std::string& body) {
  const json::Document job = json::parse(body);
  const json::Value& metadata = at(job, "metadata");
  Ledger& ledger = ledgers_.at(std::string(json::text(at(at(metadata, "ownerReferences")[0], "uid"))));
  Attempt attempt{
      .step = std::string(json::text(at(metadata, "annotations", "flow.volcano.sh/step"))),
      .claim = jobs::decode_attempt(json::text(at(metadata, "annotations", "flow.volcano.sh/attempt"))).value(),
      .requested = stage_.now()};
  attempt.ahead = ledger.stored.record && ledger.stored.record->flow().generation < attempt.claim.generation;
  // A forgotten job may yet be recorded, but what has started unjudged stays so.
  if (ledger.is_exempt(attempt.step)) ledger.met_limit.insert(attempt.step);
  const std::string breach = breach_of([&] { check_start(ledger, attempt, body); });
  return [=, this, &ledger, name = std::string(json::text(at(metadata, "name")))](const kube::Response& reply,
                                                                                  bool late) mutable {
    if (!reply.ok()) return;
    attempt.late = late;
    attempt.job = store_.find(kind, name);
    attempt.life = &cluster_.life(*attempt.job);
    stage_.trace("oracle", "{} is attempt {} in run {} of {}, under generation {} @{}", name, attempt.claim.attempt,
                 attempt.claim.run, attempt.step, attempt.claim.generation, attempt.job->version);
    require(breach.empty(), "{}", breach);
    enter(ledger, std::move(attempt));
  };
}

void Oracle::enter(Ledger& ledger, Attempt attempt) {
  if (ledger.has_met_limit(attempt.step)) ledger.met_limit.insert(attempt.step);
  check_creation(ledger, attempt);
  for (Attempt& other : ledger.attempts) {
    if (!crosses(attempt, other)) continue;
    stage_.trace("oracle", "it has crossed {}", other.job->name);
    ledger.met_limit.insert(attempt.step);
    (attempt.requested < other.requested ? attempt : other).crossed = true;
    attempt.crossed = attempt.crossed || !other.life->alive();
  }
  for (const auto& [key, run] : attempt.claim.after) {
    for (const Step& step : ledger.spec(attempt.claim.generation).steps) {
      const bool relies = model::is_skip(run) && attempt.claim.run == attempt.claim.attempt;
      if (relies && model::node_id(step.name) == key) ledger.skips_relied_on[step.name] = attempt.claim.generation;
    }
  }
  ledger.attempts.push_back(std::move(attempt));
}

Witness::Arrival Oracle::job_delete(const Target& target, const std::string& body) {
  const json::Document options = json::parse(body);
  const std::string_view uid = json::text(at(options, "preconditions", "uid"));
  const bool foreground = json::text(at(options, "propagationPolicy")) == "Foreground";
  std::string breach = fmt::format("{} is deleted, and may be a stranger's", target.name);
  Attempt* doomed = nullptr;
  for (auto& entry : ledgers_) {
    for (Attempt& attempt : entry.second.attempts) {
      if (attempt.job->uid != uid) continue;
      doomed = &attempt;
      breach = breach_of([&] { check_job_deletion(entry.second, attempt, foreground, stage_.now()); });
    }
  }
  return [breach, doomed](const kube::Response& reply, bool) {
    if (!reply.ok()) return;
    require(breach.empty(), "{}", breach);
    doomed->deleted_by_operator = true;
  };
}

Witness::Arrival Oracle::flow_delete() {
  return [this](const kube::Response& reply, bool) {
    if (!reply.ok()) return;
    const Ledger& ledger = ledgers_.at(store_.events(Kind::Flow).back().object->uid);
    check_flow_deletion(ledger, stage_.now());
  };
}

void Oracle::flow_written(const Object& flow, bool late) {
  model::StoredStatus stored = store::read_status(json::parse(flow.text));
  Ledger& ledger = ledgers_.at(flow.uid);
  if (!stored.record) return require(!ledger.stored.record, "the record is erased");
  if (stage_.tracing) stage_.trace("record", "{} @{}", describe(stored), flow.version);
  check_record(ledger, *stored.record);
  note_halt(ledger, *stored.record);
  ledger.stored = std::move(stored);
  if (late) {
    ledger.late_version = flow.version;
    ledger.late_version_seen = Instant::max();
  }
  note_what_is_recorded(ledger, stage_.now(), late);
}

// The first limit of promise 3: only a watch tells how a deleted job ended.
void Oracle::jobs_looked_for(const Target& target) {
  for (auto& [uid, ledger] : ledgers_) {
    for (Attempt& attempt : ledger.attempts) {
      const bool meant = attempt.job->kind == target.kind && (target.name.empty() || target.name == attempt.job->name);
      if (meant && attempt.life->gone && !attempt.result_at) attempt.end_may_be_missed = true;
    }
  }
}

// The second limit: a job that was never recorded may look like one that was never created.
void Oracle::job_gone(const Object& job) {
  const auto found = ledgers_.find(job.owner_uid);
  // Nothing more is started for a flow that is known to be deleted.
  if (found == ledgers_.end() || found->second.deletion_seen) return;
  Ledger& ledger = found->second;
  for (Attempt& attempt : ledger.attempts) {
    if (attempt.job->uid != job.uid || attempt.recorded_time) continue;
    stage_.trace("oracle", "{} was never recorded, so the operator may forget it", job.name);
    attempt.gone_unrecorded = true;
  }
}

void Oracle::check_at_rest(Install install) const {
  for (const auto& [name, flow] : store_.objects(Kind::Flow)) {
    const Ledger& ledger = ledgers_.at(flow->uid);
    check_rest(ledger);
    check_templates_are_followed(ledger, store_);
    check_status(ledger, at(json::parse(flow->text), "status"), install != Install::Stock);
    const model::Record& record = *ledger.stored.record;
    const bool ended = record.flow().phase == model::Phase::Succeed || record.flow().phase == model::Phase::Failed;
    const bool idle = std::ranges::none_of(ledger.attempts, [](const Attempt& each) { return each.life->alive(); });
    require(!ended || !idle || record.flow().generation != ledger.generation() ||
                !ledger.spec(record.flow().generation).ttl,
            "the flow outlasts its TTL");
  }
}

bool Oracle::all_records_mark_skips() const {
  return std::ranges::all_of(store_.objects(Kind::Flow), [&](const auto& named) {
    const model::FlowRecord& written = ledgers_.at(named.second->uid).stored.record->flow();
    // An upgrade may have put it in format 1 since, and only an edit that is not refused brings the marks back.
    const bool refuses_edits = written.generation != named.second->generation;
    if (refuses_edits && !store::read_status(json::parse(named.second->text)).record->flow().halt) return false;
    return written.halt.has_value();  // both came with format 3
  });
}

std::string Oracle::standings(bool marks_skips) const {
  std::string text;
  for (const auto& [name, flow] : store_.objects(Kind::Flow)) {
    const model::Record& record = *ledgers_.at(flow->uid).stored.record;
    text += fmt::format("{} {}:", name, model::to_string(record.flow().phase));
    std::set<std::string> steps;
    for (const model::NodeId id : record.steps()) steps.insert(standing_of(record[id], marks_skips));
    for (const std::string& step : steps) text += step;
    text += "; ";
  }
  return text;
}

}  // namespace jobflow::simulation
