// Stand-ins for the API server, on virtual time, and scratch files.
#pragma once

#include <cstdlib>
#include <deque>
#include <filesystem>
#include <fstream>
#include <map>
#include <stdexcept>
#include <string>

#include "base/log.hpp"
#include "json/json.hpp"
#include "json/merge.hpp"
#include "kube/api.hpp"
#include "kube/resource.hpp"
#include "support/virtual_loop.hpp"

namespace jobflow::test {

// Failures are what these tests are about; their log lines would bury the report.
inline const bool log_silenced = (log::configure(log::Level::Off, log::Format::Text), true);

// Keeps each call for the test to answer.
struct ScriptedApi : kube::Api {
  struct Call {
    kube::Request request;
    kube::StreamHandler handler;
    std::weak_ptr<void> wanted;
  };
  std::deque<Call> calls;

  void send(kube::Request request, std::function<void(kube::Response)> done) override {
    calls.push_back({std::move(request), {.ended = std::move(done)}});
  }
  Pending stream(kube::Request request, kube::StreamHandler handler) override {
    Pending pending = std::make_shared<int>();
    calls.push_back({std::move(request), std::move(handler), pending});
    return pending;
  }
};

// Stores objects by path, with the server's rules on creation and resourceVersion.
class ObjectStore : public kube::Api {
 public:
  explicit ObjectStore(VirtualLoop& loop) : loop_(loop) {}

  std::map<std::string, std::string> objects;
  int writes = 0;

  // Up to 20 ms pass on the way in, so that clients interleave differently for each seed.
  void send(kube::Request request, std::function<void(kube::Response)> done) override {
    const auto delay = std::chrono::milliseconds(loop_.random() % 20);
    const auto slot = in_flight_.emplace(++calls_, nullptr).first;
    slot->second = loop_.after(delay, [this, slot, request = std::move(request), done = std::move(done)] {
      in_flight_.erase(slot);
      const bool wanted = !request.still_wanted || request.still_wanted();
      done(wanted ? apply(request) : kube::Response{.delivery = kube::Delivery::NotSent});
    });
  }
  Pending stream(kube::Request /*request*/, kube::StreamHandler /*handler*/) override {
    throw std::logic_error("no list or watch is allowed");
  }

  void put(const std::string& path, std::string_view text) {
    json::Document object = json::parse(text);
    json::Editor(object).object("metadata").set("resourceVersion", std::to_string(++writes));
    objects[path] = json::dump(object);
  }

 private:
  kube::Response apply(const kube::Request& request) {
    const json::Document body = json::parse(request.body.empty() ? "{}" : request.body);
    const bool creating = request.method == kube::Method::Post;
    const std::string path =
        request.target + (creating ? "/" + std::string(json::text(json::at(body, "metadata", "name"))) : "");
    if (objects.contains(path) == creating) return {.code = creating ? 409 : 404};
    if (request.method == kube::Method::Get) return {.code = 200, .body = objects[path]};

    json::Document stored = json::parse(creating ? "{}" : objects[path]);
    if (kube::version_of(body) != kube::version_of(stored)) return {.code = 409};
    json::merge(stored, body, stored.GetAllocator());
    put(path, request.method == kube::Method::Patch ? json::dump(stored) : request.body);
    return {.code = 200, .body = objects[path]};
  }

  VirtualLoop& loop_;
  int calls_ = 0;
  std::map<int, Pending> in_flight_;
};

class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot create " + path_);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }
  std::string write(const std::string& name, std::string_view content) const {
    const std::filesystem::path file = path_ + "/" + name;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << content;
    return file;
  }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "jobflow-test-XXXXXX";
};

}  // namespace jobflow::test
