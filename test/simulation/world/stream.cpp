#include "simulation/world/stream.hpp"

#include <algorithm>

namespace jobflow::simulation {
namespace {

constexpr std::array<std::string_view, 3> event_words = {"ADDED", "MODIFIED", "DELETED"};

kube::Response broken() {
  return {.delivery = kube::Delivery::Unknown, .error = "connection reset"};
}

kube::Response expired() {
  return refusal(410, "Expired", "too old resource version");
}

std::string event_line(std::string_view type, std::string_view object) {
  return fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, object);
}

}  // namespace

Stream::Stream(Network& network, const Connection& client, kube::Request request, kube::StreamHandler handler)
    : network_(network),
      client_(client),
      dice_(network.stage.dice),
      request_(std::move(request)),
      target_(request_.target),
      handler_(std::move(handler)),
      agenda_(network.stage.loop) {
  after(dice_.rarely_up_to(network.weather.latency), [this] { open(); });
}

// The action holds the stream, since a handler may drop it.
void Stream::after(Duration delay, std::function<void()> action) {
  agenda_.after(delay, [this, action = std::move(action)] {
    const auto self = shared_from_this();
    if (!ended_) action();
  });
}

Duration Stream::lag() {
  const Duration longest = target_.kind ? network_.weather.lag.at(static_cast<int>(*target_.kind)) : 0ms;
  return 1ms + dice_.rarely_up_to(longest);
}

void Stream::open() {
  const bool is_watch = !target_.parameter("watch").empty();
  if (dice_.percent(network_.weather.request_faults)) {
    if (dice_.percent(50) && (is_watch || !target_.parameter("continue").empty())) return end(expired());
    return end(dice_.one_of(
        {broken(), plain_404(), refusal(429, "TooManyRequests", "busy"), refusal(500, "InternalError", "")}));
  }
  if (is_watch && network_.server.serves(*target_.kind)) return open_watch();

  const Witness::Arrival arrival = network_.witness.requested(request_, target_);
  Answer answer = network_.server.answer(request_, target_);
  if (arrival) arrival(answer.response, false);
  after(lag(), [this, answer = std::move(answer)] {
    if (!answer.response.ok()) return end(answer.response);
    if (client_.leading) network_.stage.trace("list", "{} has {}", target_.path, answer.shown.size());
    for (const ObjectPtr& object : answer.shown) show(*object, false);
    if (handler_.opened) handler_.opened();
    if (deliver(answer.response.body)) end({.code = 200});
  });
}

void Stream::open_watch() {
  const kube::Version from = std::stoull(std::string(target_.parameter("resourceVersion")));
  const std::vector<Event>& events = network_.store.events(*target_.kind);
  next_event_ = std::ranges::count_if(events, [&](const Event& event) { return event.object->version <= from; });
  watching_ = true;
  notice(*target_.kind);
  after(std::chrono::seconds(std::stoi(std::string(target_.parameter("timeoutSeconds")))), [this] {
    const std::string bookmark = fmt::format(R"({{"metadata":{{"resourceVersion":"{}"}}}})", network_.store.version());
    if (delivering_ || dice_.percent(50) || deliver(event_line("BOOKMARK", bookmark))) end({.code = 200});
  });
  if (handler_.opened) handler_.opened();
}

void Stream::notice(Kind kind) {
  if (!watching_ || delivering_ || kind != target_.kind) return;
  const std::size_t until = network_.store.events(kind).size();
  if (next_event_ == until) return;
  delivering_ = true;
  after(lag(), [this, until] { deliver_events(until); });
}

void Stream::close_if_watching(Kind kind) {
  if (watching_ && kind == target_.kind) after(1ms, [this] { end({.code = 200}); });
}

void Stream::deliver_events(std::size_t until) {
  if (dice_.percent(network_.weather.watch_faults)) return break_watch();
  while (next_event_ < until) {
    const auto [type, object] = network_.store.events(*target_.kind)[next_event_++];
    if (!target_.selects(*object)) continue;
    show(*object, type == Event::Type::Deleted);
    if (!deliver(event_line(event_words.at(static_cast<int>(type)), object->text))) return;
    if (dice_.percent(20)) break;
  }
  delivering_ = false;
  notice(*target_.kind);
}

void Stream::break_watch() {
  const bool expires = dice_.percent(50);
  if (client_.leading) network_.stage.trace("watch", "{} {}", target_.path, expires ? "expires" : "breaks");
  if (!expires) return end(broken());
  if (deliver(event_line("ERROR", expired().body))) end({.code = 200});
}

void Stream::show(const Object& object, bool deleted) {
  if (!client_.leading) return;
  if (object.kind == Kind::Flow || is_job(object.kind)) {
    network_.stage.trace("operator", "sees {} @{}{}", object.name, object.version, deleted ? " deleted" : "");
  }
  network_.witness.shown(object, deleted);
}

bool Stream::deliver(std::string_view text) {
  const auto still_wanted = [this] { return weak_from_this().use_count() > 1; };
  const std::size_t cut = dice_.below(text.size());
  if (still_wanted() && cut != 0) handler_.chunk(text.substr(0, cut));
  if (still_wanted()) handler_.chunk(text.substr(cut));
  return still_wanted();
}

void Stream::end(const kube::Response& response) {
  ended_ = true;
  watching_ = false;
  handler_.ended(response);
}

}  // namespace jobflow::simulation
