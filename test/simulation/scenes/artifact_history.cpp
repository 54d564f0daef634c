// Flows that make an artifact and read it, while they are edited, deleted and restored, and unused folders are swept.
#include <algorithm>

#include "simulation/scenes/pod_scene.hpp"

namespace jobflow::simulation {
namespace {

using json::at;

constexpr std::string_view store_name = "default";
constexpr std::string_view claim_name = "data";
constexpr std::string_view bucket_url = "s3://models";
// Longer than a result's maxAge, a store's keepFor and the pauses after failed sweeps together.
constexpr Duration time_to_sweep = 13min;

enum class Storage : std::uint8_t { OwnClaim, Claim, Bucket };

struct Versions {
  int make = 0;
  int use = 0;
};

// The folder of an attempt.
struct Folder {
  std::string root;  // the URL of its store's own folder
  std::string path;  // <the flow's uid>/<a name>
  bool is_deleted = false;
  bool was_listed = false;  // its flow's folder, in the status of the store
};

bool has_text(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

class ArtifactHistory : public PodScene {
 public:
  using PodScene::PodScene;

  void run() {
    store_.listen([this](const Event& event) { notice(event); });
    if (storage_ == Storage::Claim)
      apply(Kind::Claim, claim_name, [](json::Editor spec) { spec.append("accessModes", "ReadWriteMany"); });
    if (storage_ != Storage::OwnClaim) make_store();
    add_flow();
    deployment_.elect();
    for (int rounds = dice_.between(1, 3); rounds > 0; --rounds) {
      play_round([this] { act(); });
      if (dice_.percent(50)) check_that_all_succeed();
    }
    check_that_all_succeed();
    if (storage_ != Storage::OwnClaim && !flows_.empty() && dice_.percent(40)) restore(dice_.pick(flows_).first);
    if (dice_.percent(30)) {
      for (const auto& [name, versions] : std::exchange(flows_, {})) delete_flow(name);
    }
    check_that_the_rest_goes();
    check_restart_writes_nothing();
  }

 private:
  void make_store() {
    if (const ObjectPtr old = store_.find(Kind::ArtifactStore, store_name)) store_.remove(old);
    apply(Kind::ArtifactStore, store_name, [&](json::Editor spec) {
      spec.set("keepFor", dice_.one_of({"0s", "0s", "40s"}));
      if (storage_ == Storage::Claim) spec.set("claimName", claim_name);
      if (storage_ == Storage::Bucket) spec.object("bucket").set("url", bucket_url);
    });
  }

  std::string root_of_store(std::string_view uid) const {
    const std::string url = storage_ == Storage::Claim ? fmt::format("pvc://{}", claim_name) : std::string(bucket_url);
    return fmt::format("{}/{}/{}", url, the_namespace, uid);
  }

  void add_flow() {
    const std::string name = fmt::format("flow{}", store_.version());
    flows_[name] = {};
    submit(name);
  }

  void submit(const std::string& name) {
    apply(Kind::Flow, name, [&](json::Editor spec) {
      retry_every_failure(spec);
      json::Editor make = add_container_step(spec, "make", as_pods_);
      make.object("env").set("VERSION", std::to_string(flows_.at(name).make));
      make.object("artifacts").set("model", "/out");
      if (has_cache_) make.object("cache").set("maxAge", "2m");
      json::Editor use = add_container_step(spec, "use", as_pods_);
      use.object("env").set("VERSION", std::to_string(flows_.at(name).use));
      use.object("inputs").set("/model", "$(steps.make.artifacts.model)");
    });
  }

  void act() {
    const int roll = dice_.between(0, 99);
    if (roll < 15 || flows_.empty()) return add_flow();
    if (roll < 19 && storage_ != Storage::OwnClaim) return make_store();
    const std::string name = dice_.pick(flows_).first;
    if (roll < 32) {
      flows_.erase(name);
      return delete_flow(name);
    }
    (roll < 80 ? flows_.at(name).make : flows_.at(name).use) = dice_.between(0, 2);
    submit(name);
  }

  // As `kubectl jobflow restore` does, with a long wait between the flow and its status.
  void restore(const std::string& name) {
    director_.wait(1min);
    const ObjectPtr saved = store_.find(Kind::Flow, name);
    stage_.trace("user", "restores {}", name);
    store_.remove(saved);
    if (dice_.percent(30)) make_store();
    const json::Document old = json::parse(saved->text);
    json::Document fresh;
    json::Editor metadata = json::Editor(fresh).copy("spec", at(old, "spec")).object("metadata").set("name", name);
    metadata.object("annotations").set("flow.volcano.sh/restored-from", saved->uid);
    const ObjectPtr created = store_.create(Kind::Flow, std::move(fresh));
    director_.wait(1s);
    play_round([] {});
    store_.update(store_.refresh(*created), [&](json::Editor body) {
      json::Editor status = body.copy("status", at(old, "status")).object("status");
      status.erase("observedGeneration").erase("conditions").object("record").set("generation", 1);
    });
    ++flows_.at(name).use;
    submit(name);
    play_round([] {});
    check_that_all_succeed();
  }

  void check_that_all_succeed() {
    director_.come_to_rest();
    for (const auto& [name, flow] : store_.objects(Kind::Flow))
      require(phase_of(*flow) == "Succeed", "{} is stuck", name);
  }

  // The operator cannot know of a flow that is deleted before the store's status has listed it.
  void check_that_the_rest_goes() {
    director_.wait(time_to_sweep);
    const ObjectPtr store = store_.find(Kind::ArtifactStore, store_name);
    for (const Folder& folder : folders_) {
      const bool is_swept = store ? folder.root == root_of_store(store->uid) && folder.was_listed
                                  : store_.find(Kind::Claim, folder.root.substr(folder.root.rfind('/') + 1)) != nullptr;
      require(folder.is_deleted || !is_swept || user_of(folder), "{} is never deleted", folder.path);
    }
  }

  static bool needs(const Object& object, const Folder& folder) {
    const std::string mark = folder.path + "/";
    if (!has_text(object.text, mark)) return false;
    if (object.kind == Kind::Pod) return object.phase == "Running" && !object.deleting;
    if (object.kind != Kind::Flow) return object.kind == Kind::Result;
    return !object.deleting && has_text(json::dump(at(json::parse(object.text), "status", "steps")), mark);
  }

  ObjectPtr user_of(const Folder& folder) const {
    for (const Kind kind : {Kind::Flow, Kind::Result, Kind::Pod}) {
      for (const auto& [name, object] : store_.objects(kind)) {
        if (needs(*object, folder)) return object;
      }
    }
    return nullptr;
  }

  void notice(const Event& event) {
    const Object& object = *event.object;
    if (object.kind == Kind::ArtifactStore) listed_ += json::dump(at(json::parse(object.text), "status", "folders"));
    for (Folder& folder : folders_) {
      folder.was_listed =
          folder.was_listed || has_text(listed_, fmt::format("\"{}\"", folder.path.substr(0, folder.path.find('/'))));
      require(!folder.is_deleted || event.type == Event::Type::Deleted || !needs(object, folder),
              "{} needs {}, which has been deleted", object.name, folder.path);
    }
  }

  void judge(const Start& start) override {
    const json::Document job = json::parse(start.job->text);
    const json::Document claim = json::parse(json::text(at(job, "metadata", "annotations", "flow.volcano.sh/attempt")));
    const std::string place(json::text(at(claim, "artifacts", "model")));
    if (place.empty()) return;
    const std::size_t path = place.rfind("/" + start.flow->uid + "/") + 1;
    to_make_[start.job->uid] = {place.substr(0, path - 1), place.substr(path, place.rfind('/') - path)};
  }

  void started(const Run& run) override {
    if (const auto folder = to_make_.find(run.job_uid); folder != to_make_.end()) folders_.push_back(folder->second);
  }

  bool fails(const Run& run) override {
    return start_of(run.job_uid) != nullptr ? PodScene::fails(run) : dice_.percent(20) && ++failed_sweeps_ <= 2;
  }

  // A sweep that fails or is cut short may have done its work all the same.
  void ended(const Run& run) override {
    if (start_of(run.job_uid) != nullptr || (run.end != Run::End::Finished && dice_.percent(50))) return;
    const auto& events = store_.events(Kind::BatchJob);
    sweep(*std::ranges::find(events, run.job_uid, [](const Event& event) { return event.object->uid; })->object);
  }

  // Where the Job's pod can delete.
  std::string reach_of(const Object& job, const json::Value& pod) const {
    if (storage_ == Storage::Bucket) return root_of_store(job.owner_uid);
    for (const json::Value& volume : json::items(at(pod, "volumes"))) {
      const std::string_view claim = json::text(at(volume, "persistentVolumeClaim", "claimName"));
      if (claim.empty()) continue;
      const json::Value& mount = named(at(at(pod, "containers")[0], "volumeMounts"), json::text(at(volume, "name")));
      const std::string_view below = json::text(at(mount, "subPath"));
      return fmt::format("pvc://{}{}{}", claim, below.empty() ? "" : "/", below);
    }
    return {};
  }

  void sweep(const Object& job) {
    const json::Document body = json::parse(job.text);
    const json::Value& pod = at(body, "spec", "template", "spec");
    const std::string root = reach_of(job, pod);
    require(storage_ == Storage::OwnClaim || root == root_of_store(job.owner_uid), "a sweep reaches {}", root);
    std::string_view list = json::text(at(body, "metadata", "annotations", "flow.volcano.sh/folders"));
    while (!list.empty()) {
      const std::string path(list.substr(0, list.find('\n')));
      list.remove_prefix(std::min(path.size() + 1, list.size()));
      const std::string told = fmt::format("{}/{}\"", storage_ == Storage::Bucket ? root : "/store", path);
      require(path.starts_with("uid-") && !has_text(path, "..") && has_text(json::dump(pod), told),
              "a sweep is told to delete {}, which is not in {}", path, root);
      delete_folders(root, path);
    }
  }

  void delete_folders(const std::string& root, const std::string& path) {
    stage_.trace("cluster", "deletes {}/{}", root, path);
    for (Folder& folder : folders_) {
      if (folder.root != root || !(folder.path + "/").starts_with(path + "/")) continue;
      if (const ObjectPtr user = user_of(folder))
        throw Breach(fmt::format("{} is deleted, though {} needs it", folder.path, user->name));
      folder.is_deleted = true;
    }
  }

  const Storage storage_ = dice_.one_of({Storage::OwnClaim, Storage::Claim, Storage::Bucket});
  const bool has_cache_ = dice_.percent(60);
  const bool as_pods_ = dice_.percent(50);
  std::map<std::string, Versions> flows_;
  std::map<std::string, Folder> to_make_;  // by the job's uid
  std::vector<Folder> folders_;
  std::string listed_;  // all lists of folders that a store's status has had
  int failed_sweeps_ = 0;
};

}  // namespace

void run_artifact_history(std::uint64_t seed, bool trace, Tally& tally) {
  ArtifactHistory(seed, trace, tally).run();
}

}  // namespace jobflow::simulation
