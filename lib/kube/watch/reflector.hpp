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
  // A list begins. It may replace one that broke off.
  std::function<void()> listing;
  // Reports an item of a list, or an ADDED or MODIFIED event. In lists of built-in resources the items have no `kind`.
  std::function<void(const json::Value&)> changed;
  // The list is complete. An object that was not reported since `listing`, and is no newer than this version, is gone.
  std::function<void(Version)> listed;
  // An object was deleted, or no longer matches the label selector.
  std::function<void(const json::Value&)> deleted;
  // The server has accepted a watch.
  std::function<void()> watching;
  // The server does not serve the resource. With this handler the Reflector then rests until relist(); without it,
  // the Reflector logs what it waits for and keeps trying.
  std::function<void()> absent;
  // A request has failed, and will be tried again. This handler must not destroy the Reflector.
  std::function<void(const Response&)> failed;
};

// A Reflector starts at once, and after any failure tries again within 10 seconds. It holds one object at a time in
// memory, however large a page of the list is.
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
