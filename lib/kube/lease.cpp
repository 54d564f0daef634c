#include "kube/lease.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "base/time.hpp"
#include "json/hash.hpp"
#include "json/json.hpp"
#include "kube/resource.hpp"

namespace jobflow::kube {
namespace {

constexpr Resource leases{"coordination.k8s.io/v1", "leases"};
constexpr Duration release_timeout = std::chrono::seconds(3);
constexpr int release_tries = 3;

}  // namespace

// A whole Lease, so that a write keeps what others have put in it.
struct LeaderElector::Record {
  json::Document lease;

  static std::optional<Record> parse(std::string_view text) {
    try {
      Record record{json::parse(text)};
      if (version_of(record.lease) != 0 && !json::too_deep(record.lease)) return record;
    } catch (const json::ParseError& error) {
      log::debug("cannot read the lease: {}", error.what());
    }
    return std::nullopt;
  }

  bool stored() const { return lease.IsObject(); }
  std::string_view holder() const { return json::text(json::at(lease, "spec", "holderIdentity")); }
  std::int64_t number(std::string_view field) const {
    const std::int64_t value = json::integer(json::at(lease, "spec", field)).value_or(0);
    return std::clamp<std::int64_t>(value, 0, std::numeric_limits<std::int32_t>::max() - 1);
  }

  std::string held_by(std::string_view identity, std::chrono::seconds duration, const std::string& name,
                      std::chrono::system_clock::time_point now) const {
    json::Document next = json::clone(lease);
    json::Editor root(next);
    root.set("apiVersion", leases.api_version).set("kind", "Lease").object("metadata").set("name", name);
    json::Editor spec = root.object("spec");
    spec.set("holderIdentity", identity)
        .set("leaseDurationSeconds", duration.count())
        .set("renewTime", format_micro_time(now));
    if (!identity.empty() && identity != holder()) {
      spec.set("acquireTime", format_micro_time(now))
          .set("leaseTransitions", stored() ? number("leaseTransitions") + 1 : 0);
    }
    return json::dump(next);
  }
};

LeaderElector::LeaderElector(Api& api, Loop& loop, LeaseOptions options, LeaderHandler handler)
    : api_(api),
      loop_(loop),
      options_(std::move(options)),
      handler_(std::move(handler)),
      status_(gauge("leader_election_master_status", "1 while this process leads.", {{"name", options_.name}})),
      next_round_(loop.after(Duration::zero(), [this] { campaign(); })) {}

LeaderElector::~LeaderElector() {
  stop();
}

bool LeaderElector::leading() const {
  return lead_until_ && loop_.now() < *lead_until_;
}

void LeaderElector::campaign() {
  round_began_ = loop_.now();
  const auto own = Record::parse(std::exchange(own_lease_, "{}"));
  if (own) return claim(*own);
  read();
}

void LeaderElector::read() {
  send(Method::Get, {}, [this](const Response& response) {
    if (response.code == 404) return claim({});
    const auto record = response.ok() ? Record::parse(response.body) : std::nullopt;
    if (!record) return try_again(response.message());
    consider(*record);
  });
}

// Clocks differ between machines, so a lease expires by how long we have seen it unchanged, never by its renewTime.
void LeaderElector::consider(const Record& record) {
  const std::uint64_t spec = json::fingerprint(json::at(record.lease, "spec"));
  if (std::exchange(seen_spec_, spec) != spec) seen_since_ = loop_.now();
  if (record.holder().empty() || record.holder() == options_.identity) return claim(record);
  if (lead_until_) return lose(fmt::format("{} has taken it", record.holder()));
  if (loop_.now() - seen_since_ >= std::chrono::seconds(record.number("leaseDurationSeconds"))) return claim(record);

  claimed_ = false;
  const std::string news =
      fmt::format("standing by: {} holds lease {}/{}", record.holder(), options_.ns, options_.name);
  if (std::exchange(last_logged_, news) != news) log::info("{}", news);
  try_again();
}

void LeaderElector::claim(const Record& record) {
  claimed_ = true;
  send(record.stored() ? Method::Put : Method::Post,
       record.held_by(options_.identity, options_.duration, options_.name, loop_.wall_time()),
       [this, sent = loop_.now()](const Response& response) {
         if (!response.ok()) return try_again(response.code == 409 ? "" : response.message());
         own_lease_ = response.body;
         renewed(sent);
       });
}

void LeaderElector::renewed(Instant sent) {
  // Once leading() has been false it must stay so, even if a late reply says that all was well.
  if (lead_until_ && !leading()) return lose("the renewal came too late");
  const Instant until = sent + options_.renew_deadline;
  if (until <= loop_.now()) return try_again();

  const bool starting = !std::exchange(lead_until_, until);
  last_logged_.clear();
  deadline_ = loop_.after(until - loop_.now(), [this] { lose("it could not be renewed in time"); });
  try_again();
  if (!starting) return;
  status_.Set(1);
  log::info("leading: {} holds lease {}/{}", options_.identity, options_.ns, options_.name);
  if (const auto started = std::move(handler_.started)) started();
}

void LeaderElector::try_again(const std::string& failure) {
  if (!failure.empty() && std::exchange(last_logged_, failure) != failure) {
    log::warning("cannot {} lease {}/{}: {}", lead_until_ ? "renew" : "acquire", options_.ns, options_.name, failure);
  }
  // A leader has no time to spare, so the time that a slow round took counts as its pause.
  const Duration pause = lead_until_ ? std::max(round_began_ + options_.retry_period - loop_.now(), Duration::zero())
                                     : options_.retry_period * static_cast<int>(100 + loop_.random() % 121) / 100;
  next_round_ = loop_.after(pause, [this] { campaign(); });
}

void LeaderElector::lose(const std::string& cause) {
  stop();
  log::error("lost lease {}/{}: {}", options_.ns, options_.name, cause);
  if (const auto lost = std::move(handler_.lost)) lost();
}

void LeaderElector::stop() {
  if (lead_until_) status_.Set(0);
  lead_until_.reset();
  request_.reset();
  next_round_.reset();
  deadline_.reset();
}

void LeaderElector::release(std::function<void()> done) {
  stop();
  released_ = std::move(done);
  deadline_ = loop_.after(claimed_ ? release_timeout : Duration::zero(), [this] { finish_release(); });
  if (claimed_) hand_back(release_tries);
}

// A renewal that was still on its way can land between the read and the write, hence the further tries.
void LeaderElector::hand_back(int tries) {
  send(Method::Get, {}, [this, tries](const Response& found) {
    const auto record = found.ok() ? Record::parse(found.body) : std::nullopt;
    if (!record || record->holder() != options_.identity) return finish_release();
    send(Method::Put, record->held_by("", std::chrono::seconds(1), options_.name, loop_.wall_time()),
         [this, tries](const Response& written) {
           if (written.code == 409 && tries > 1) return hand_back(tries - 1);
           if (written.ok()) log::info("released lease {}/{}", options_.ns, options_.name);
           finish_release();
         });
  });
}

void LeaderElector::finish_release() {
  stop();
  if (const auto done = std::exchange(released_, nullptr)) done();
}

void LeaderElector::send(Method method, std::string body, std::function<void(const Response&)> done) {
  request_ = std::make_shared<Method>(method);
  const std::weak_ptr<void> wanted = request_;
  api_.send(
      {.method = method,
       .target = method == Method::Post ? leases.collection(options_.ns) : leases.object(options_.ns, options_.name),
       .body = std::move(body),
       .priority = Priority::Lease,
       // Short enough that one silent connection leaves time for a second try.
       .timeout = options_.renew_deadline * 45 / 100,
       .still_wanted = [this, wanted] { return !wanted.expired() && (!lead_until_ || leading()); }},
      [wanted, done = std::move(done)](const Response& response) {
        if (!wanted.expired()) done(response);
      });
}

}  // namespace jobflow::kube
