// Requests to an API server, as an interface, so that a simulation can stand in for the server.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/loop.hpp"

namespace jobflow::kube {

enum class Method { Get, Post, Put, Patch, Delete };

// Only so many requests are in flight at once, each in a *slot*. Waiting requests are sent in this order, and a Lease
// request never waits for a slot.
enum class Priority { Lease, Cancel, Action, Background };

namespace media {
inline constexpr std::string_view json = "application/json";
inline constexpr std::string_view merge_patch = "application/merge-patch+json";
inline constexpr std::string_view strategic_patch = "application/strategic-merge-patch+json";
inline constexpr std::string_view json_patch = "application/json-patch+json";
inline constexpr std::string_view apply_patch = "application/apply-patch+yaml";
inline constexpr std::string_view metadata_only = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";
}  // namespace media

struct Request {
  Method method = Method::Get;
  std::string target;  // path and query, escaped: see Resource
  std::string body;
  std::string_view content_type = media::json;
  std::string_view accept = media::json;
  Priority priority = Priority::Action;
  Duration timeout = std::chrono::seconds(40);  // counted from when it gets a slot; the server gives a write 34 s
  // If set, this is called just before each try to send the request. Returning false ends it as Delivery::NotSent.
  std::function<bool()> still_wanted;
};

enum class Delivery {
  Answered,
  NotSent,  // the server has certainly not acted on it
  Unknown,  // the connection broke or timed out: a write may have happened
};

struct Response {
  Delivery delivery = Delivery::Answered;
  int code = 0;  // 0 unless answered
  std::string body;
  std::string error;  // why there is no answer
  std::vector<std::string> warnings;
  std::optional<Duration> retry_after;

  bool ok() const { return code >= 200 && code < 300; }
  // Whether a write may have taken effect although it did not report success.
  bool uncertain() const;
  // Whether the API server itself says that the object does not exist. False for a proxy's 404, or for an unserved
  // kind.
  bool not_found() const;
  // The `reason` of the Status in the body, such as "AlreadyExists", or empty.
  std::string reason() const;
  // The cause in one line: the Status's message, else the HTTP code, else `error`.
  std::string message() const;
};

struct StreamHandler {
  std::function<void()> opened;                 // optional: a 2xx header has arrived
  std::function<void(std::string_view)> chunk;  // the body of a 2xx reply, split anywhere
  std::function<void(Response)> ended;          // ok() after a clean end; holds the body of any other reply
};

// No callback runs before the function that took it has returned.
class Api {
 public:
  virtual ~Api() = default;

  // Calls `done` exactly once, unless the client is destroyed first. Waits out a 429's Retry-After, and repeats no
  // write that may have happened.
  virtual void send(Request request, std::function<void(Response)> done) = 0;
  // For lists, watches and logs. Takes no slot. A timeout of zero means none, once the header has arrived.
  [[nodiscard]] virtual Pending stream(Request request, StreamHandler handler) = 0;
};

}  // namespace jobflow::kube
