#include "kube/events.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/text.hpp"
#include "base/time.hpp"
#include "json/json.hpp"
#include "kube/resource.hpp"

namespace jobflow::kube {
namespace {

constexpr Resource events{"events.k8s.io/v1", "events"};
constexpr std::size_t max_waiting_in_namespace = 256;
constexpr std::size_t max_waiting = 2048;
constexpr FairShare::Limits slot_limits{.per_user = 2, .per_namespace = 2, .shared = 4, .most = 8};
constexpr std::size_t max_note = 1024;
constexpr std::size_t max_word = 128;
constexpr std::size_t max_name = 253;

std::string event_name(std::string_view object, std::chrono::nanoseconds stamp) {
  const std::string suffix = fmt::format(".{:x}", stamp.count());
  object = object.substr(0, max_name - suffix.size());
  return std::string(object.substr(0, object.find_last_not_of(".-") + 1)) + suffix;
}

}  // namespace

EventRecorder::EventRecorder(Api& api, Loop& loop, std::string controller, std::string instance)
    : api_(api),
      loop_(loop),
      controller_(std::move(controller)),
      instance_(std::move(instance)),
      slots_(slot_limits, [this](const std::string& ns) {
        woken_.insert(ns);
        next_turn_ = loop_.after(Duration::zero(), [this] { send_waiting(); });
      }) {}

void EventRecorder::record(const ObjectReference& regarding, const Event& event) {
  const auto queued = waiting_.find(regarding.ns);
  if (queued != waiting_.end() &&
      (queued->second.size() >= max_waiting_in_namespace || waiting_in_all_ >= max_waiting)) {
    log::debug("too many Events wait; dropping {} of {}/{}", event.reason, regarding.ns, regarding.name);
    return;
  }
  const auto now = loop_.wall_time();
  // Two Events of one instant still need two names.
  last_stamp_ = std::max<std::chrono::nanoseconds>(now.time_since_epoch(), last_stamp_ + std::chrono::nanoseconds(1));

  json::Document document;
  json::Editor body(document);
  body.set("apiVersion", events.api_version)
      .set("kind", "Event")
      .set("eventTime", format_micro_time(now))
      .set("type", event.warning ? "Warning" : "Normal")
      .set("reportingController", controller_)
      .set("reportingInstance", shorten(instance_, max_word))
      .set("action", shorten(event.action.empty() ? event.reason : event.action, max_word))
      .set("reason", shorten(event.reason, max_word))
      .set("note", shorten(event.note, max_note));
  body.object("metadata").set("name", event_name(regarding.name, last_stamp_)).set("namespace", regarding.ns);
  body.object("regarding")
      .set("apiVersion", regarding.api_version)
      .set("kind", regarding.kind)
      .set("namespace", regarding.ns)
      .set("name", regarding.name)
      .set("uid", regarding.uid);

  waiting_[regarding.ns].push_back(json::dump(document));
  ++waiting_in_all_;
  woken_.insert(regarding.ns);
  send_waiting();
}

void EventRecorder::send_waiting() {
  for (const std::string& ns : std::exchange(woken_, {})) {
    std::deque<std::string>& bodies = waiting_[ns];
    for (FairShare::Slot slot; !bodies.empty() && (slot = slots_.take(ns, ns)); bodies.pop_front()) {
      --waiting_in_all_;
      api_.send({.method = Method::Post,
                 .target = events.collection(ns),
                 .body = std::move(bodies.front()),
                 .priority = Priority::Background},
                [slot = std::move(slot)](const Response& response) mutable {
                  slot.reset();
                  if (!response.ok()) log::warning("cannot record an Event: {}", response.message());
                });
    }
    if (bodies.empty()) waiting_.erase(ns);
    slots_.pass_turn(ns);
  }
}

}  // namespace jobflow::kube
