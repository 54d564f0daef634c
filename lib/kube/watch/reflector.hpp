// Lists and then watches one resource. It keeps no objects: its owner keeps the fields that it reads.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "json/json.hpp"
#include "kube/api.hpp"
#include "kube/resource.hpp"

namespace jobflow::kube {

struct Selection {
  Resource resource;
  std::string ns;  // empty: all
  std::string labels;
  std::string fields;
};

// All but `changed` are optional. A handler may destroy the Reflector. An exception from `changed` or `deleted` is
// logged and skips only that object.
struct ReflectorHandler {
  // A list begins, perhaps in place of one that broke off.
  std::function<void()> listing;
  // An item of a list, or an ADDED or MODIFIED event. Items of built-in lists have no kind.
  std::function<void(const json::Value&)> changed;
  // The list is whole. What is not newer than this version, and was not reported since `listing`, has been deleted.
  std::function<void(Version)> listed;
  // Also reported for an object that only left the label selector.
  std::function<void(const json::Value&)> deleted;
  // The server has accepted a watch.
  std::function<void()> watching;
  // The server does not serve the resource. With this handler the Reflector then rests until relist(); without it,
  // the Reflector logs what it waits for and keeps trying.
  std::function<void()> absent;
  // A request has failed, and will be tried again. This handler must not destroy the Reflector.
  std::function<void(const Response&)> failed;
};

// Starts at once, and after any failure tries again within 10 seconds. Memory holds one object at a time, however
// large a page is.
class Reflector {
 public:
  Reflector(Api& api, Loop& loop, Selection selection, ReflectorHandler handler);
  ~Reflector();
  Reflector(const Reflector&) = delete;
  Reflector& operator=(const Reflector&) = delete;

  // Drops the watch or list under way, and lists the server's current state.
  void relist();

 private:
  class Machine;
  std::shared_ptr<Machine> machine_;
};

}  // namespace jobflow::kube
