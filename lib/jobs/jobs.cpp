#include "jobs/jobs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/digest.hpp"
#include "base/text.hpp"
#include "jobs/built_in/bare_pod.hpp"
#include "jobs/built_in/kind.hpp"
#include "jobs/containers.hpp"
#include "jobs/convert/conversion.hpp"
#include "jobs/described/description.hpp"
#include "jobs/lost_fields.hpp"
#include "jobs/metadata.hpp"
#include "jobs/pod_status/reach.hpp"
#include "jobs/short_form.hpp"
#include "jobs/sub_flow/child_flow.hpp"
#include "jobs/topology.hpp"
#include "jobs/wiring/step_files.hpp"
#include "json/hash.hpp"
#include "model/names.hpp"
#include "model/pipeline/resolve.hpp"
#include "values/shell_script.hpp"

namespace jobflow::jobs {
namespace {

using json::at;

constexpr std::size_t max_cause_bytes = 300;

json::Document parse_bounded(std::string_view text) {
  json::Document document = json::parse(text);
  if (json::too_deep(document)) throw CannotConvert(fmt::format("it nests deeper than {} levels", json::max_depth));
  return document;
}

// A key leaves out placement, labels and annotations.
enum class Purpose : bool { Job, ResultKey };

bool gives_result(const Order& order, json::Value& spec, const json::Value& pod_template) {
  return !order.kind->description || result_template(order.kind, spec) == &pod_template;
}

// A field that a step sets must not be dropped in silence.
void check_described_job(const Order& order, json::Value& spec) {
  if (!order.kind->description) return;
  if (const auto field = unsupported_field(order.flow, order.step, order.kind))
    throw CannotConvert(model::to_string(*field));
  const model::StepShortForm& form = *order.step.short_form;
  const bool needs_result = !form.script.empty() || !form.outputs.empty() || !form.artifacts.empty();
  if (needs_result && result_template(order.kind, spec) == nullptr)
    throw CannotConvert(fmt::format("it needs one pod template at {}", order.kind->description->result_template));
  const model::JobKind without_pods(order.kind->api_version, order.kind->kind,
                                    std::make_shared<model::KindDescription>());
  const auto needs_pods = unsupported_field(order.flow, order.step, without_pods);
  if (needs_pods && pod_templates_of(order.kind, spec).empty()) {
    throw CannotConvert(fmt::format("{} needs a pod template at {}", needs_pods->path,
                                    fmt::join(order.kind->description->pod_templates, " or ")));
  }
}

void apply_short_form_and_patch(const Order& order, const values::FilledStep& filled, json::Editor spec,
                                Purpose purpose) {
  const auto for_each_pod = [&](const auto& visit) {
    const model::JobKind& written_as = order.step.job.empty() ? model::JobKind::Volcano : order.kind;
    for (json::Value* pod : pod_templates_of(written_as, spec.value())) visit(json::Editor(*pod, spec.allocator()));
  };
  const bool is_short = order.flow.spec.short_form || order.step.short_form;
  if (is_short) for_each_pod([&](json::Editor pod) { apply_before_patch(pod, order.flow, filled); });
  if (purpose == Purpose::Job)
    for_each_pod([&](json::Editor pod) { apply_metadata(pod.object("metadata"), order.flow, order.step); });
  if (filled.patch.IsObject()) merge_patch(spec.value(), filled.patch, spec.allocator(), "patch.jobSpec");
  if (is_short)
    for_each_pod([&](json::Editor pod) {
      apply_after_patch(pod, order.flow, order.step, filled, gives_result(order, spec.value(), pod.value()));
    });
  if (purpose == Purpose::Job)
    for_each_pod([&](json::Editor pod) { label_pods(pod.object("metadata").object("labels"), order); });
}

// A job that removed itself could vanish before its result is recorded.
std::optional<std::int64_t> take_ttl_at(json::Editor holder, std::string_view path) {
  const std::string_view field = path.substr(path.rfind('.') + 1);
  const json::Value& value = at(holder.value(), field);
  const auto ttl = json::integer(value);
  if (!value.IsNull() && (!ttl || *ttl < 0 || *ttl > std::numeric_limits<std::int32_t>::max())) {
    throw CannotConvert(fmt::format("spec.{} must be a whole number of seconds, 0 or more", path));
  }
  holder.erase(field);
  return ttl;
}

// Custom resources have three usual places for it. That of a RayJob removes only its cluster, so it stays.
std::optional<std::int64_t> take_ttl(const model::JobKind& kind, json::Editor spec) {
  if (kind.group() == "ray.io") return std::nullopt;
  if (!kind->is_built_in && !at(spec.value(), "runPolicy", "ttlSecondsAfterFinished").IsNull())
    return take_ttl_at(spec.object("runPolicy"), "runPolicy.ttlSecondsAfterFinished");
  if (!kind->is_built_in && !at(spec.value(), "timeToLiveSeconds").IsNull())
    return take_ttl_at(spec, "timeToLiveSeconds");
  return take_ttl_at(spec, "ttlSecondsAfterFinished");
}

// The job's spec shares the source's allocator, so that it can be moved and not copied.
struct Built {
  json::Document source;  // the inline job or the template's spec
  json::Value spec;
  Carried carried;
};

Built build_spec(const Order& order, Purpose purpose) {
  const bool is_inline = !order.step.job.empty();
  values::Filler filler(order.values, model::Escape::EveryDollar);
  values::FilledStep filled = values::fill_step(order.flow, order.step, filler);
  check_inline_envelope(filled.job);
  if (purpose == Purpose::ResultKey) values::take_placement(filled);
  Built built{.source = is_inline ? std::move(filled.job) : parse_bounded(order.template_spec)};
  json::Editor given = is_inline ? json::Editor(built.source).object("spec") : json::Editor(built.source);
  apply_short_form_and_patch(order, filled, given, purpose);
  check_described_job(order, given.value());
  built.carried.ttl_seconds = take_ttl(order.kind, given);
  if (!is_inline && order.kind == model::JobKind::Batch) {
    built.carried.conversion = convert_to_batch(given.value(), json::Editor(built.spec, given.allocator()));
    // A pod is replaced only once it has stopped, as in Volcano. That changes no result, so it is no part of a key.
    if (purpose == Purpose::Job) json::Editor(built.spec, given.allocator()).set("podReplacementPolicy", "Failed");
  } else {
    built.spec.Swap(given.value());
  }
  return built;
}

void refuse_values_in_scripts(Order order) {
  order.values = values::with_unsafe_values_marked(std::move(order.values));
  Built marked = build_spec(order, Purpose::Job);
  for (json::Value* pod : pod_templates_of(order.kind, marked.spec)) {
    for_each_container(json::Editor(*pod, marked.source.GetAllocator()).object("spec"), [](json::Editor container) {
      const auto script = values::find_unsafe_script(container.value());
      if (!script) return;
      throw values::InvalidField(
          fmt::format("{} of container {}", script->path, json::text(at(container.value(), "name"))), script->cause);
    });
  }
}

// Most values are plain words, and then the spec is built only once.
Built build_safe_spec(const Order& order) {
  bool all_safe = true;
  Order watched = order;
  watched.values = [&](const model::Reference& reference) {
    const std::optional<std::string_view> value = order.values(reference);
    all_safe = all_safe && (!value || values::is_safe_in_script(reference, *value));
    return value;
  };
  Built built = build_spec(watched, Purpose::Job);
  if (!all_safe) refuse_values_in_scripts(order);
  return built;
}

// kubectl prints `creationTimestamp: null` in every template, which the CRDs of jobs would refuse as an unknown field.
void drop_null_timestamps(json::Value& value) {
  if (value.IsObject()) {
    if (at(value, "creationTimestamp").IsNull()) value.EraseMember("creationTimestamp");
    for (auto& member : value.GetObject()) drop_null_timestamps(member.value);
  }
  for (json::Value& item : json::items(value)) drop_null_timestamps(item);
}

ConfigMapNames config_maps_in(const Order& order, json::Value& spec) {
  ConfigMapNames names;
  for (const json::Value* pod : pod_templates_of(order.kind, spec)) add_config_maps_of(*pod, names);
  return names;
}

// One field of each ConfigMap that the job reads. It is empty for one that does not exist.
model::TextMap describe_config_maps(const Order& order, json::Value& spec,
                                    std::string model::ConfigMapVersion::*field) {
  model::TextMap facts;
  for (const auto& entry : config_maps_in(order, spec)) {
    const model::ConfigMapVersions* known = order.around.config_maps;
    facts[entry.first] = known != nullptr && known->contains(entry.first) ? known->at(entry.first).*field : "";
  }
  return facts;
}

const model::ArtifactLocation& location_of(const Order& order) {
  static const model::ArtifactLocation stand_in{.root = "pvc://artifacts"};
  return order.around.artifacts != nullptr ? *order.around.artifacts : stand_in;
}

// A record that was lost lets an attempt's number come again. The start of the key then keeps the new attempt out of a
// folder that a stored result names.
model::TextMap places_of_artifacts(const Order& order) {
  constexpr std::size_t key_length = 8;
  const model::NodeId node = model::item_id(model::node_id(order.step.name), order.attempt.item);
  const std::string& key = order.attempt.result_key;
  model::TextMap places;
  for (const std::string& name : std::views::keys(order.step.short_form->artifacts)) {
    places[name] = fmt::format("{}/{}/{}{}{}", location_of(order).root,
                               model::attempt_folder(order.flow.meta.uid, order.step.name, node, order.attempt.attempt),
                               name, key.empty() ? "" : ".", key.substr(0, key_length));
  }
  return places;
}

void add_files(const Order& order, const model::TextMap& places, json::Editor spec) {
  static const HelperImages usual_images;
  const model::StepShortForm& form = *order.step.short_form;
  if (!form.uses_artifacts() && form.output_files.empty()) return;
  StepFiles files{.images = order.around.images != nullptr ? *order.around.images : usual_images,
                  .location = location_of(order),
                  .inputs = resolve_inputs(form.inputs, order.values),
                  .output_files = form.output_files,
                  .writers = writers_of(order.kind, spec.value())};
  for (const auto& [name, path] : form.artifacts) files.artifacts[path] = places.at(name);
  const StepFiles only_inputs{.images = files.images, .location = files.location, .inputs = files.inputs};
  for (json::Value* pod : pod_templates_of(order.kind, spec.value()))
    add_step_files({*pod, spec.allocator()}, gives_result(order, spec.value(), *pod) ? files : only_inputs);
}

// Lets the operator find the pods, and the locks that they hold, once the job is gone.
void mark_pods(json::Editor metadata, const Order& order, std::string_view job, std::string_view locks) {
  if (order.kind->pod_job_label == model::key::job) metadata.object("labels").set(model::key::job, job);
  if (locks.empty()) return;
  metadata.object("labels").set(model::key::locks, "held");
  metadata.object("annotations").set(model::key::locks, locks);
}

Rendered render_or_throw(const Order& order) {
  if (order.step.is_sub_flow()) return render_child_flow(order);
  auto [source, spec, carried] = build_safe_spec(order);
  carried.attempt = order.attempt;
  carried.attempt.artifacts = places_of_artifacts(order);
  std::ranges::copy(std::views::keys(order.step.short_form->output_files),
                    std::back_inserter(carried.attempt.file_outputs));
  if (!order.attempt.result_key.empty())
    carried.attempt.config_maps = describe_config_maps(order, spec, &model::ConfigMapVersion::version);
  add_files(order, carried.attempt.artifacts, {spec, source.GetAllocator()});
  drop_null_timestamps(spec);
  json::Allocator& allocator = source.GetAllocator();
  const std::string name = choose_name(order, kind_of(order.kind).name_rules(order.kind, spec));
  carried.locks = locks_of(order);
  for (json::Value* pod : pod_templates_of(order.kind, spec)) {
    pack_pods(json::Editor(*pod, allocator), order);
    mark_pods(json::Editor(*pod, allocator).object("metadata"), order, name, carried.locks);
  }

  json::Value own_of_template;
  json::Editor own =
      order.step.job.empty() ? json::Editor(own_of_template, allocator) : json::Editor(source).object("metadata");
  apply_metadata(own, order.flow, order.step);
  json::Value object;
  json::Editor job(object, allocator);
  job.set("apiVersion", order.kind->api_version).set("kind", order.kind->kind);
  write_metadata(job.object("metadata"), order, name, own.value(), carried);
  job.object("spec").value().Swap(spec);
  if (order.step.runs_as_pod) convert_to_pod(job);
  return {json::dump(object),
          read_job(order.step.runs_as_pod ? model::JobKind::Pod : order.kind, object, order.flow.meta.name)};
}

// The labels and annotations that the pods read of themselves, where the key's own spec does not have them already.
model::TextMap metadata_that_pods_read(const Order& order, json::Value& keyed_spec) {
  const std::vector<json::Value*> keyed = pod_templates_of(order.kind, keyed_spec);
  if (std::ranges::all_of(keyed, [](const json::Value* pod) { return metadata_read_by(*pod).empty(); })) return {};
  Built job = build_spec(order, Purpose::Job);
  const std::vector<json::Value*> pods = pod_templates_of(order.kind, job.spec);
  model::TextMap values;
  for (std::size_t index = 0; index < pods.size(); ++index) {
    for (const MetadataField& field : metadata_read_by(*pods[index])) {
      const std::string value = field.is_job_name() ? order.flow.meta.name + "/" + order.step.name
                                                    : json::canonical(field.value_in(*pods[index]));
      if (value != json::canonical(field.value_in(*keyed.at(index))))
        values[fmt::format("pod.{}.{}.{}", index, field.map, field.key)] = value;
    }
  }
  return values;
}

// Each field says its length, so that no two sets of fields give one text.
std::string key_or_throw(const Order& order, std::string_view made_by_targets) {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view value) {
    text += fmt::format("{} {} {}\n", name, value.size(), value);
  };
  add("kind", order.kind->is_built_in ? order.kind->api_version : order.kind->api_version + " " + order.kind->kind);
  Built built = build_spec(order, Purpose::ResultKey);
  add("spec", json::canonical(built.spec));
  for (const auto& [name, value] : metadata_that_pods_read(order, built.spec)) add(name, value);
  for (const model::ItemValue& value : order.item) add("item." + value.name, value.text);
  for (const std::string& name : order.step.short_form->outputs) add("output", name);
  if (!order.flow.spec.short_form->workspace.claim.empty()) add("flow", order.flow.meta.uid);
  const model::StepShortForm& form = *order.step.short_form;
  for (const auto& [name, path] : form.output_files) add("outputFile." + name, path);
  for (const auto& [name, path] : form.artifacts) add("artifact." + name, path);
  if (!form.artifacts.empty()) add("store", location_of(order).identity);
  for (const auto& [path, input] : resolve_inputs(form.inputs, order.values))
    add("input", path + ":" + input.folder.text());
  for (const auto& [name, digest] : describe_config_maps(order, built.spec, &model::ConfigMapVersion::digest))
    add("configMap." + name, digest);
  // The first steps of a sub-flow follow the targets of the step that calls it.
  add("targets",
      made_by_targets.empty() ? std::string_view(order.flow.spec.short_form->caller.made_by_targets) : made_by_targets);
  return hex_digest(text);
}

model::KueueLabels read_kueue_labels(const json::Value& job, const model::KueueLabels& otherwise) {
  const auto label = [&](std::string_view key, const std::string& absent) {
    const json::Value& value = at(job, "metadata", "labels", key);
    return value.IsString() ? std::string(json::text(value)) : absent;
  };
  return {label(model::key::queue_name, otherwise.queue_name),
          label(model::key::priority_class, otherwise.priority_class)};
}

model::Note cannot_convert(const Order& order, std::string_view cause) {
  if (order.step.is_sub_flow()) {
    return {"InvalidSubFlow",
            fmt::format("{} cannot be run: {}", order.step.job.empty() ? order.step.template_name : "Its flow.spec",
                        shorten(cause, max_cause_bytes))};
  }
  const std::string source = order.step.job.empty() ? "the template " + order.step.template_name : "the inline job";
  return {"CannotConvert",
          fmt::format("{}{} cannot become a {}: {}", source, order.step.patch.empty() ? "" : " with the step's patch",
                      order.kind->title, shorten(cause, max_cause_bytes))};
}

template <class Make>
std::variant<std::invoke_result_t<Make>, model::Note> or_note(const Order& order, const Make& make) {
  try {
    return make();
  } catch (const CannotConvert& error) {
    return cannot_convert(order, error.what());
  } catch (const values::InvalidField& error) {
    return model::Note{std::string(model::failure::invalid_value), fmt::format("In {}, {}", error.path, error.what())};
  } catch (const model::MissingArtifact& error) {
    return model::Note{std::string(model::failure::artifact_missing), fmt::format("In inputs, {}", error.what())};
  } catch (const model::InvalidValue& error) {
    return model::Note{std::string(model::failure::invalid_value), fmt::format("In inputs, {}", error.what())};
  } catch (const json::ParseError& error) {
    return cannot_convert(order, error.what());
  }
}

}  // namespace

const Kind& kind_of(const model::JobKind& kind) {
  if (!kind->is_built_in) return described_job;
  if (kind == model::JobKind::Volcano) return volcano_job;
  return kind == model::JobKind::JobSet ? job_set : batch_job;
}

std::variant<Rendered, model::Note> render(const Order& order) {
  return or_note(order, [&] { return render_or_throw(order); });
}

std::string result_key(const Order& order, std::string_view made_by_targets) {
  const auto key = or_note(order, [&] { return key_or_throw(order, made_by_targets); });
  return key.index() == 0 ? std::get<0>(key) : "";
}

bool writes_shared_volume(const Order& order) {
  // Nothing tells what the pods of such a kind mount.
  if (order.kind->description && order.kind->description->pod_templates.empty()) return true;
  const auto writes = or_note(order, [&] {
    Built built = build_spec(order, Purpose::ResultKey);
    // Volcano mounts a job's own `volumes` in each pod. A claim that it makes for the job serves no other.
    const auto is_shared = [](const json::Value& volume) { return !json::text(at(volume, "volumeClaimName")).empty(); };
    return std::ranges::any_of(json::items(at(built.spec, "volumes")), is_shared) ||
           std::ranges::any_of(pod_templates_of(order.kind, built.spec),
                               [](const json::Value* pod) { return mounts_shared_volume_for_writing(*pod); });
  });
  return writes.index() != 0 || std::get<0>(writes);
}

ConfigMapNames config_maps_in_job(const Order& order) {
  const auto names = or_note(order, [&] {
    Built built = build_spec(order, Purpose::ResultKey);
    return config_maps_in(order, built.spec);
  });
  return names.index() == 0 ? std::get<0>(names) : ConfigMapNames();
}

model::KueueLabels kueue_labels(const model::Flow& flow, const model::Step& step) {
  values::Filler filler(model::flow_values(flow), model::Escape::None);
  json::Document job = filler.parse(step.is_sub_flow() ? "" : *step.job, "job");
  apply_metadata(json::Editor(job).object("metadata"), flow, step);
  return read_kueue_labels(job, flow.meta.kueue);
}

std::string render_workspace_claim(const model::Flow& flow) {
  json::Document claim;
  json::Editor root(claim);
  root.set("apiVersion", "v1")
      .set("kind", "PersistentVolumeClaim")
      .copy("spec", json::parse(flow.spec.short_form->workspace.claim));
  write_owner(root.object("metadata").set("name", model::workspace_claim_name(flow.meta.name)), flow.meta);
  return json::dump(claim);
}

model::Job read_job(const model::JobKind& kind, const json::Value& object, std::string_view flow_name) {
  model::Job job{.kind = kind};
  read_metadata(at(object, "metadata"), flow_name, job);
  if (kind == model::JobKind::Flow) {
    read_child_flow(object, job);
  } else {
    (kind == model::JobKind::Pod ? read_bare_pod : kind_of(kind).read_state)(object, job);
  }
  if (job.is_suspended || (job.in_queue && kind != model::JobKind::Volcano)) {
    model::KueueLabels labels = read_kueue_labels(object, {});
    if (!labels.queue_name.empty()) job.queued = model::Sparse(std::move(labels));
  }
  return job;
}

}  // namespace jobflow::jobs
