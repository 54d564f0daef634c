#include "simulation/world/network.hpp"

#include "simulation/world/stream.hpp"

namespace jobflow::simulation {
namespace {

constexpr std::array<std::string_view, 5> method_words = {"GET", "POST", "PUT", "PATCH", "DELETE"};
constexpr Duration longest_detour = 2s;

enum class Fault : std::uint8_t {
  None,
  NotSent,
  Refused,
  LostBefore,  // it has no effect, and its sender cannot tell
  LostAfter,
  Overtaken,  // it takes effect after its sender has given it up
};

// Takes the witness's judgement of a request through the dispatcher, which may send it later, or twice.
struct Judged {
  std::function<bool()> still_wanted;
  Witness::Arrival arrival;
  Instant asked;
  bool operator()() const { return !still_wanted || still_wanted(); }
};

kube::RequestLimits draw_limits(Dice& dice, double low_qps) {
  if (dice.percent(70)) return {.max_in_flight = 160};
  return {.max_in_flight = dice.one_of<std::size_t>({1, 3}), .qps = dice.one_of({0.0, low_qps})};
}

// One request on its way.
class Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Network& network, const Connection& client, std::weak_ptr<Agenda> sender, kube::Request request,
           const Judged& judged, std::function<void(kube::Response)> done)
      : network_(network),
        dice_(network.stage.dice),
        client_(client),
        sender_(std::move(sender)),
        request_(std::move(request)),
        target_(request_.target),
        done_(std::move(done)),
        arrival_(judged.arrival),
        asked_(judged.asked) {
    trace("sends");
  }

  void leave() {
    const Fault fault = draw_fault();
    if (fault == Fault::NotSent || (request_.still_wanted && !request_.still_wanted())) {
      return reply({{.delivery = kube::Delivery::NotSent, .error = "not sent"}});
    }
    if (fault == Fault::Refused) return reply({draw_refusal()});
    if (fault == Fault::LostBefore || fault == Fault::Overtaken) reply({draw_uncertainty()});
    if (fault == Fault::LostBefore) return;
    const Duration way =
        fault == Fault::Overtaken ? dice_.up_to(longest_detour) : dice_.rarely_up_to(network_.weather.latency);
    network_.in_flight.after(way, [self = shared_from_this(), fault] { self->arrive(fault); });
  }

 private:
  Fault draw_fault() {
    if (!dice_.percent(network_.weather.request_faults)) return Fault::None;
    return dice_.one_of({Fault::NotSent, Fault::Refused, Fault::LostBefore, Fault::LostAfter, Fault::LostAfter,
                         Fault::Overtaken, Fault::Overtaken});
  }

  kube::Response draw_refusal() {
    if (request_.method == kube::Method::Post && dice_.percent(50)) {
      return refusal(403, "Forbidden", dice_.one_of({"it is forbidden: exceeded quota: jobs", "denied by a webhook"}));
    }
    if (dice_.percent(30)) return plain_404();
    kube::Response busy = refusal(429, "TooManyRequests", "busy");
    if (dice_.percent(50)) busy.retry_after = 1s;
    return busy;
  }

  kube::Response draw_uncertainty() {
    if (dice_.percent(50)) return refusal(500, "InternalError", "etcdserver: request timed out");
    return {.delivery = kube::Delivery::Unknown, .error = "connection reset"};
  }

  void arrive(Fault fault) {
    const bool late = answered_ || sender_.expired() || !client_.leading;
    Answer answer = network_.server.answer(request_, target_);
    trace(fmt::format("gets {}{} for", answer.response.code, late ? ", late," : ""), "server");
    if (arrival_) arrival_(answer.response, late);
    if (fault == Fault::None) reply(std::move(answer));
    if (fault == Fault::LostAfter) reply({draw_uncertainty()});
  }

  void reply(Answer answer) {
    const auto sender = sender_.lock();
    if (!sender) return;
    sender->after(dice_.rarely_up_to(network_.weather.latency),
                  [self = shared_from_this(), answer = std::move(answer)] {
                    self->answered_ = true;
                    const kube::Response& response = answer.response;
                    self->trace(response.code == 0 ? response.error + ":" : fmt::format("reads {} for", response.code));
                    for (const ObjectPtr& object : answer.shown) {
                      if (self->client_.leading) self->network_.witness.read(*object, self->asked_);
                    }
                    self->done_(response);
                  });
  }

  void trace(std::string_view what, std::string_view who = "operator") const {
    if (!network_.stage.tracing || !target_.kind) return;
    std::string name = target_.name;
    if (request_.method == kube::Method::Post)
      name = json::text(json::at(json::parse(request_.body), "metadata", "name"));
    network_.stage.trace(who, "{} {} {} {} {}", what, method_words.at(static_cast<int>(request_.method)),
                         resources.at(static_cast<int>(*target_.kind)).plural, name, target_.subresource);
  }

  Network& network_;
  Dice& dice_;
  const Connection& client_;  // lives as long as `sender_`
  const std::weak_ptr<Agenda> sender_;
  const kube::Request request_;
  const Target target_;
  const std::function<void(kube::Response)> done_;
  const Witness::Arrival arrival_;
  const Instant asked_;
  bool answered_ = false;
};

}  // namespace

Network::Network(Stage& on_stage, Store& of_store, Server& to_server, Witness& with_witness)
    : stage(on_stage), store(of_store), server(to_server), witness(with_witness) {
  store.listen([this](const Event& event) {
    std::erase_if(streams, [](const auto& stream) { return stream.expired(); });
    for (const auto& stream : streams) stream.lock()->notice(event.object->kind);
  });
}

void Network::close_watches(Kind kind) {
  for (const auto& each : streams) {
    if (const auto stream = each.lock()) stream->close_if_watching(kind);
  }
}

Connection::Connection(Network& network)
    : network_(network),
      dispatcher_(network.stage.loop, draw_limits(network.stage.dice, network.low_qps),
                  [this](const std::shared_ptr<const kube::Request>& request, Duration /*timeout*/,
                         kube::Dispatcher::Done done) { return attempt(*request, std::move(done)); }) {}

void Connection::send(kube::Request request, std::function<void(kube::Response)> done) {
  if (request.method != kube::Method::Get) ++network_.writes;
  Witness::Arrival arrival = network_.witness.requested(request, Target(request.target));
  request.still_wanted = Judged{std::move(request.still_wanted), std::move(arrival), network_.stage.now()};
  dispatcher_.send(std::move(request), std::move(done));
}

Pending Connection::attempt(const kube::Request& request, kube::Dispatcher::Done done) {
  const auto exchange = std::make_shared<Exchange>(network_, *this, agenda_, request,
                                                   *request.still_wanted.target<Judged>(), std::move(done));
  // The wait for a connection.
  Dice& dice = network_.stage.dice;
  return network_.stage.loop.after(dice.percent(network_.weather.request_faults) ? dice.up_to(2s) : 0s,
                                   [exchange] { exchange->leave(); });
}

Pending Connection::stream(kube::Request request, kube::StreamHandler handler) {
  auto made = std::make_shared<Stream>(network_, *this, std::move(request), std::move(handler));
  network_.streams.push_back(made);
  return made;
}

}  // namespace jobflow::simulation
