#include "cli/render/render_plan.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"
#include "cli/render/pretty_json.hpp"
#include "cli/render/terminal/table.hpp"
#include "cli/render/terminal/words.hpp"

namespace jobflow::cli {
namespace {

constexpr std::size_t most_steps_in_full = 40;
constexpr std::size_t most_steps_of_an_action = 15;

struct ActionLook {
  StepAction action;
  std::string_view symbol;
  std::string_view verb;
  Colour colour;
  std::string_view usual_reason;
};

// By StepAction.
constexpr std::array<ActionLook, 10> looks = {{
    {StepAction::Add, "+", "add", Colour::Green, ""},
    {StepAction::Restore, "+", "restore", Colour::Green, "its earlier run still counts"},
    {StepAction::Unskip, "+", "unskip", Colour::Green, "it runs after all"},
    {StepAction::Change, "~", "change", Colour::Blue, ""},
    {StepAction::Rerun, "↻", "rerun", Colour::Yellow, ""},
    {StepAction::Outdate, "!", "outdate", Colour::Magenta, ""},
    {StepAction::Skip, "↷", "skip", Colour::Magenta, ""},
    {StepAction::Cancel, "⊘", "cancel", Colour::Red, ""},
    {StepAction::Remove, "-", "remove", Colour::Red, ""},
    {StepAction::Keep, " ", "keep", Colour::Dim, ""},
}};

const ActionLook& look_of(StepAction action) {
  return looks.at(static_cast<std::size_t>(action));
}

std::string_view verb_of(ObjectAction action) {
  constexpr std::array<std::string_view, 4> verbs = {"create", "update", "keep", "refuse"};  // by ObjectAction
  return verbs.at(static_cast<std::size_t>(action));
}

std::string reason_of(const StepPlan& step) {
  return step.reason.empty() ? std::string(look_of(step.action).usual_reason) : step.reason;
}

Row row_of(const StepPlan& step) {
  const ActionLook& look = look_of(step.action);
  const bool kept = step.action == StepAction::Keep;
  Cell why = cell(reason_of(step));
  if (!step.replaced_artifacts.empty()) {
    why.push_back(
        {fmt::format("{}replaces artifact{} {}", why.front().text.empty() ? "" : "; ",
                     step.replaced_artifacts.size() > 1 ? "s" : "", fmt::join(step.replaced_artifacts, ", "))});
  }
  if (step.cancels_job) {
    if (!why.back().text.empty()) why.push_back({"; "});
    const std::string job = step.job.empty() ? "its job" : "job " + step.job;
    why.push_back({"cancels " + (step.cancelled_items > 1 ? count_of(step.cancelled_items, "job") : job), Colour::Red});
  }
  return {cell(fmt::format("  {} {}", look.symbol, look.verb), look.colour),
          cell(step.name, kept ? Colour::Dim : Colour::Bold),
          step.state ? cell(std::string(model::to_string(*step.state)), kept ? Colour::Dim : colour_of(*step.state))
                     : Cell(),
          why};
}

// Of many, only the first that are not kept.
void add_inner_rows(const StepPlan& step, const PlanLayout& layout, std::vector<Row>& rows) {
  const bool in_full = layout.all || step.inner.size() <= most_steps_in_full;
  std::size_t listed = 0;
  for (const StepPlan& inner : step.inner) {
    if (!in_full && (inner.action == StepAction::Keep || listed == most_steps_in_full)) continue;
    rows.push_back(row_of(inner));
    rows.back()[1].front().text.insert(0, "  ");
    ++listed;
  }
  if (listed < step.inner.size())
    rows.push_back({{}, cell(fmt::format("  … and {} more inside", step.inner.size() - listed), Colour::Dim)});
}

std::string render_fields(const std::vector<FieldChange>& fields, const Style& style) {
  const auto shown = [](const std::string& value) { return value.empty() ? "(not set)" : printable(value); };
  std::string text;
  for (const FieldChange& change : fields) {
    text += fmt::format("  {} {}: {} → {}\n", style.paint(Colour::Blue, "~"), printable(change.field),
                        shown(change.before), shown(change.after));
  }
  return text;
}

std::string render_inner_totals(const FlowPlan& flow) {
  std::vector<std::string> parts;
  for (const ActionLook& look : looks) {
    std::size_t count = 0;
    for (const StepPlan& step : flow.steps) count += std::ranges::count(step.inner, look.action, &StepPlan::action);
    if (count > 0) parts.push_back(fmt::format("{} to {}", count, look.verb));
  }
  return parts.empty() ? "" : fmt::format(" In sub-flows: {}.", fmt::join(parts, ", "));
}

std::string render_totals(const FlowPlan& flow, const Style& style) {
  std::vector<std::string> parts;
  for (const ActionLook& look : looks) {
    const std::size_t count = flow.count(look.action);
    const bool always = look.action == StepAction::Add || look.action == StepAction::Rerun ||
                        look.action == StepAction::Remove || look.action == StepAction::Keep;
    if (count > 0 || always) parts.push_back(fmt::format("{} to {}", count, look.verb));
  }
  const char* title = flow.action == ObjectAction::Refuse ? "Refused:" : "Plan:";
  std::string text = fmt::format("{} {}.", style.paint(Colour::Bold, title), fmt::join(parts, ", "));
  text += render_inner_totals(flow);
  if (const std::size_t jobs = flow.jobs_cancelled(); jobs > 0) {
    text += ' ' + style.paint(Colour::Red, fmt::format("Cancels {}.", count_of(jobs, "running job")));
  }
  return text + '\n';
}

std::string title_of(std::string_view kind, std::string_view ns, std::string_view name, const Style& style) {
  return fmt::format("{} {}", kind, style.paint(Colour::Bold, fmt::format("{}{}{}", ns, ns.empty() ? "" : "/", name)));
}

std::string render_changed_templates(const FlowPlan& flow) {
  constexpr std::size_t most_named = 10;
  std::vector<std::string> names;
  for (const StepPlan& step : flow.steps) {
    if (step.template_changed) names.push_back(step.name);
  }
  return names.empty() ? ""
                       : fmt::format("Kept, though made from an older JobTemplate or ConfigMap: {}\n",
                                     printable(name_list(names, most_named)));
}

std::string render_flow_plan(const FlowPlan& flow, const PlanLayout& layout) {
  const std::string title = title_of("JobFlow", flow.ns, flow.name, layout.style);
  if (flow.action == ObjectAction::Keep) return title + " is unchanged.\n" + render_changed_templates(flow);
  if (flow.action == ObjectAction::Refuse && flow.steps.empty()) return title + " would be refused.\n";

  std::string text = flow.action == ObjectAction::Refuse
                         ? title + " would be refused. The edit asks for:\n\n"
                         : fmt::format("{} will be {}d:\n\n", title, verb_of(flow.action));
  if (!flow.fields.empty()) text += render_fields(flow.fields, layout.style) + '\n';
  if (!flow.steps.empty()) text += render_step_plans(flow.steps, layout) + '\n';
  return text + render_changed_templates(flow) + render_totals(flow, layout.style);
}

std::string render_object_plans(std::string_view kind, const std::vector<ObjectPlan>& plans,
                                std::string_view after_update, const Style& style) {
  std::string text;
  for (const ObjectPlan& plan : plans) {
    const std::string title = title_of(kind, plan.ns, plan.name, style);
    if (plan.action == ObjectAction::Create) text += title + " will be created.\n";
    if (plan.action == ObjectAction::Refuse) text += title + " would be refused.\n";
    if (plan.action == ObjectAction::Update) text += fmt::format("{} will be updated.{}\n", title, after_update);
  }
  return text;
}

std::string render_schedule_plans(const std::vector<SchedulePlan>& schedules, const Style& style) {
  std::string text;
  for (const SchedulePlan& plan : schedules) {
    const std::string title = title_of("CronJobFlow", plan.ns, plan.name, style);
    if (plan.action == ObjectAction::Refuse) text += title + " would be refused.\n";
    if (plan.action == ObjectAction::Refuse || plan.action == ObjectAction::Keep) continue;
    text += fmt::format("{} will be {}d. {}\n", title, verb_of(plan.action),
                        plan.next_time.empty() ? "It is suspended." : "Its next time is " + plan.next_time + ".");
  }
  return text;
}

}  // namespace

std::string render_step_plans(const std::vector<StepPlan>& steps, const PlanLayout& layout) {
  const bool in_full = layout.all || steps.size() <= most_steps_in_full;
  std::array<std::size_t, looks.size()> listed{};
  std::array<std::size_t, looks.size()> hidden{};
  std::vector<Row> rows;
  for (const StepPlan& step : steps) {
    const auto action = static_cast<std::size_t>(step.action);
    const std::size_t most = step.action == StepAction::Keep ? 0 : most_steps_of_an_action;
    const bool shown = in_full || listed.at(action) < most;
    ++(shown ? listed : hidden).at(action);
    if (!shown) continue;
    rows.push_back(row_of(step));
    add_inner_rows(step, layout, rows);
  }
  std::vector<std::string> rest;
  for (std::size_t action = 0; action < looks.size(); ++action) {
    if (hidden.at(action) > 0) rest.push_back(fmt::format("{} to {}", hidden.at(action), looks.at(action).verb));
  }
  std::string text = render_table(rows, layout.style);
  if (!rest.empty()) {
    text += layout.style.paint(Colour::Dim, fmt::format("  … not listed: {}", fmt::join(rest, ", "))) + '\n';
  }
  return text;
}

std::string render_plan(const PlanView& plan, const PlanLayout& layout) {
  std::string text = render_object_plans("JobTemplate", plan.templates,
                                         " Only flows that follow their templates rerun for it.", layout.style) +
                     render_object_plans("JobFlowTemplate", plan.flow_templates,
                                         " Only flows that follow their templates rerun for it.", layout.style) +
                     render_object_plans("JobKind", plan.kinds, "", layout.style) +
                     render_object_plans("ArtifactStore", plan.stores, "", layout.style) +
                     render_schedule_plans(plan.schedules, layout.style);
  for (const FlowPlan& flow : plan.flows) text += (text.empty() ? "" : "\n") + render_flow_plan(flow, layout);
  return text.empty() && plan.problems.empty() ? "No changes.\n" : text;
}

void write_step_plans(const std::vector<StepPlan>& steps, json::Editor& object) {
  object.list("steps");
  for (const StepPlan& step : steps) {
    json::Editor entry = object.append_object("steps");
    entry.set("name", step.name).set("action", look_of(step.action).verb);
    if (step.state) entry.set("state", model::to_string(*step.state));
    if (const std::string reason = reason_of(step); !reason.empty()) entry.set("reason", reason);
    if (!step.job.empty()) entry.set("job", step.job);
    entry.set_flag("cancelsJob", step.cancels_job);
    if (step.cached > 0) entry.set("cached", static_cast<std::int64_t>(step.cached));
    if (step.template_changed) entry.set_flag("templateChanged", true);
    for (const std::string& name : step.replaced_artifacts) entry.append("replacedArtifacts", name);
    if (!step.inner.empty()) write_step_plans(step.inner, entry);
  }
}

std::string render_plan_json(const PlanView& plan) {
  json::Document document;
  json::Editor root(document);
  root.list("flows");
  for (const FlowPlan& flow : plan.flows) {
    json::Editor item = root.append_object("flows");
    item.set("name", flow.name).set("namespace", flow.ns).set("action", verb_of(flow.action));
    item.list("fields");
    for (const FieldChange& change : flow.fields) {
      json::Editor field = item.append_object("fields");
      field.set("field", change.field);
      if (!change.before.empty()) field.copy("before", json::parse(change.before));
      if (!change.after.empty()) field.copy("after", json::parse(change.after));
    }
    write_step_plans(flow.steps, item);
  }
  root.list("templates");
  const auto write_objects = [&](std::string_view key, const std::vector<ObjectPlan>& objects) {
    for (const ObjectPlan& item : objects)
      root.append_object(key).set("name", item.name).set("namespace", item.ns).set("action", verb_of(item.action));
  };
  write_objects("templates", plan.templates);
  write_objects("artifactStores", plan.stores);
  write_objects("flowTemplates", plan.flow_templates);
  write_objects("jobKinds", plan.kinds);
  for (const SchedulePlan& item : plan.schedules) {
    root.append_object("schedules")
        .set("name", item.name)
        .set("namespace", item.ns)
        .set("action", verb_of(item.action))
        .set("nextTime", item.next_time);
  }
  write_problems(plan.problems, root);
  return pretty_json(document);
}

}  // namespace jobflow::cli
