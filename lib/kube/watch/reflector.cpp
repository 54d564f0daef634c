#include "kube/watch/reflector.hpp"

#include <algorithm>
#include <exception>
#include <variant>

#include "base/log.hpp"
#include "kube/watch/discovery.hpp"
#include "kube/watch/splitter.hpp"

namespace jobflow::kube {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view page_size = "500";
constexpr Duration page_timeout = 55s;
// HTTP/1.1 has no ping. Short watches, and a deadline just past their end, are how a silent connection shows.
constexpr std::chrono::seconds shortest_watch = 30s;
constexpr std::chrono::seconds longest_watch = 45s;
constexpr Duration watch_grace = 5s;
constexpr Duration first_backoff = 200ms;
constexpr Duration longest_backoff = 4s;
constexpr Duration longest_retry_after = 10s;

struct Listing {
  Pending page;
};
struct Watching {
  Pending stream;
  std::optional<Instant> accepted;
  bool heard = false;
};
struct Waiting {
  Pending timer;
};
struct Resting {};
using State = std::variant<Resting, Listing, Watching, Waiting>;

enum class Then { List, Page, Watch };

}  // namespace

class Reflector::Machine : public std::enable_shared_from_this<Machine> {
 public:
  Machine(Api& api, Loop& loop, Selection selection, ReflectorHandler handler)
      : api_(api), loop_(loop), selection_(std::move(selection)), handler_(std::move(handler)) {}

  // No handler runs inside the caller, who may still be under construction.
  void list_soon() { wait(Duration::zero(), Then::List); }
  void rest() { enter(Resting{}); }

 private:
  void enter(State state) {
    state_ = std::move(state);
    ++transitions_;
  }

  // A handler may destroy or restart the Reflector. False tells the caller that its state is gone.
  template <class Handler, class... Args>
  bool notify(const Handler& handler, const Args&... args) {
    const std::uint64_t before = transitions_;
    if (handler) handler(args...);
    return transitions_ == before;
  }

  bool report(const std::function<void(const json::Value&)>& handler, const json::Value& object) {
    const std::uint64_t before = transitions_;
    try {
      if (handler) handler(object);
    } catch (const std::exception& error) {
      log::error("skipping {}/{} of {}: {}", json::text(json::at(object, "metadata", "namespace")),
                 json::text(json::at(object, "metadata", "name")), selection_.resource.plural, error.what());
    }
    return transitions_ == before;
  }

  std::string target() const {
    std::string path = selection_.resource.collection(selection_.ns);
    if (!selection_.labels.empty()) path = with_query(std::move(path), "labelSelector", selection_.labels);
    if (!selection_.fields.empty()) path = with_query(std::move(path), "fieldSelector", selection_.fields);
    return path;
  }

  void list() {
    continue_token_.clear();
    if (notify(handler_.listing)) request_page();
  }

  // With no resourceVersion the list is current, and the server honours the limit.
  void request_page() {
    std::string path = with_query(target(), "limit", page_size);
    if (!continue_token_.empty()) path = with_query(std::move(path), "continue", continue_token_);
    const auto items = std::make_shared<ListSplitter>();
    enter(Listing{api_.stream(
        {.target = std::move(path), .timeout = page_timeout},
        {.chunk = [this,
                   items](std::string_view chunk) { shared_from_this()->read_items(std::shared_ptr(items), chunk); },
         .ended = [this, items](const Response& reply) { shared_from_this()->end_page(*items, reply); }})});
  }

  void read_items(const std::shared_ptr<ListSplitter>& items, std::string_view chunk) {
    try {
      while (char* item = items->next(chunk)) {
        if (!report(handler_.changed, json::parse_in_place(item))) return;
      }
    } catch (const json::ParseError& error) {
      back_off(Then::List, error.what());
    }
  }

  void end_page(const ListSplitter& items, const Response& reply) {
    // Starting over would keep a long list from ever ending on a server that turns some requests away.
    if (!reply.ok()) return recover(reply, continue_token_.empty() ? Then::List : Then::Page);
    absent_ = false;
    json::Document page;
    try {
      page = json::parse(items.envelope());
    } catch (const json::ParseError& error) {
      return back_off(Then::List, error.what());
    }
    continue_token_ = json::text(json::at(page, "metadata", "continue"));
    if (!continue_token_.empty()) return request_page();
    version_ = json::text(json::at(page, "metadata", "resourceVersion"));
    if (version_.empty()) return back_off(Then::List, "the list has no resourceVersion");
    if (notify(handler_.listed, version_of(page))) watch();
  }

  void watch() {
    const auto spread = static_cast<std::uint64_t>((longest_watch - shortest_watch).count());
    const auto length = shortest_watch + std::chrono::seconds(loop_.random() % (spread + 1));
    std::string path = with_query(target(), "watch", "true");
    path = with_query(std::move(path), "resourceVersion", version_);
    path = with_query(std::move(path), "allowWatchBookmarks", "true");
    path = with_query(std::move(path), "timeoutSeconds", std::to_string(length.count()));
    const auto lines = std::make_shared<LineSplitter>();
    enter(Watching{api_.stream(
        {.target = std::move(path), .timeout = length + watch_grace},
        {.opened = [this] { shared_from_this()->accept_watch(); },
         .chunk = [this,
                   lines](std::string_view chunk) { shared_from_this()->read_events(std::shared_ptr(lines), chunk); },
         .ended = [this](const Response& reply) { shared_from_this()->end_watch(reply); }})});
  }

  void accept_watch() {
    std::get<Watching>(state_).accepted = loop_.now();
    if (!complaint_.empty()) log::info("watching {}", subject());
    complaint_.clear();
    notify(handler_.watching);
  }

  void read_events(const std::shared_ptr<LineSplitter>& lines, std::string_view chunk) {
    try {
      while (char* line = lines->next(chunk)) {
        if (!apply(json::parse_in_place(line))) return;
      }
    } catch (const json::ParseError& error) {
      back_off(Then::List, error.what());
    }
  }

  // False once this watch is over.
  bool apply(const json::Value& event) {
    const std::string_view type = json::text(json::at(event, "type"));
    const json::Value& object = json::at(event, "object");
    if (type == "ERROR") {
      const auto code = static_cast<int>(json::integer(json::at(object, "code")).value_or(500));
      recover({.code = code, .body = json::too_deep(object) ? "" : json::dump(object)}, Then::Watch);
      return false;
    }
    std::get<Watching>(state_).heard = true;
    backoff_ = Duration::zero();
    const std::string_view version = json::text(json::at(object, "metadata", "resourceVersion"));
    if (!version.empty()) version_ = version;
    if (type == "ADDED" || type == "MODIFIED") return report(handler_.changed, object);
    if (type == "DELETED") return report(handler_.deleted, object);
    return true;
  }

  void end_watch(const Response& reply) {
    const Watching& watching = std::get<Watching>(state_);
    if (watching.heard || (watching.accepted && loop_.now() - *watching.accepted >= 1s)) {
      backoff_ = Duration::zero();
    } else if (reply.ok()) {
      return back_off(Then::List, "the server ends watches at once");
    }
    if (reply.ok()) return watch();
    recover(reply, Then::Watch);
  }

  void recover(const Response& reply, Then interrupted) {
    if (handler_.failed && reply.code != 410) handler_.failed(reply);
    if (reply.code == 404 && handler_.absent) {
      if (absent_) return report_absent();
      enter(Listing{confirm_absent(api_, selection_.resource, [this](bool absent) {
        const auto self = shared_from_this();
        if (absent) return report_absent();
        back_off(Then::List, "HTTP 404, though the server may serve them");
      })});
    } else if (reply.code == 404) {
      back_off(Then::List, "the server does not serve them; is their CRD installed?");
    } else if (reply.code == 410) {
      log::debug("listing {} again: {}", subject(), reply.message());
      wait(next_backoff(), Then::List);
    } else {
      // A broken connection or a busy server says nothing against the page or version that was reached.
      const bool resumable = reply.delivery != Delivery::Answered || reply.code == 429;
      back_off(resumable ? interrupted : Then::List, reply.message(), reply.retry_after.value_or(Duration::zero()));
    }
  }

  void report_absent() {
    absent_ = true;
    rest();
    handler_.absent();
  }

  void back_off(Then then, const std::string& cause, Duration retry_after = Duration::zero()) {
    if (cause != complaint_) log::warning("waiting for {}: {}", subject(), cause);
    complaint_ = cause;
    wait(std::max(next_backoff(), std::min(retry_after, longest_retry_after)), then);
  }

  Duration next_backoff() {
    backoff_ = std::clamp(backoff_ * 2, first_backoff, longest_backoff);
    return backoff_ + backoff_ * static_cast<int>(loop_.random() % 26) / 100;
  }

  void wait(Duration delay, Then then) {
    enter(Waiting{loop_.after(delay, [this, then] {
      const auto self = shared_from_this();
      if (then == Then::List) return self->list();
      if (then == Then::Page) return self->request_page();
      self->watch();
    })});
  }

  std::string subject() const {
    return fmt::format("{} ({}){}{}", selection_.resource.plural, selection_.resource.api_version,
                       selection_.ns.empty() ? "" : " in ", selection_.ns);
  }

  Api& api_;
  Loop& loop_;
  const Selection selection_;
  const ReflectorHandler handler_;
  State state_;
  std::uint64_t transitions_ = 0;
  std::string continue_token_;
  std::string version_;
  Duration backoff_{};
  bool absent_ = false;    // the server has said so, and no list has come since
  std::string complaint_;  // the last cause logged, so that it is logged once
};

Reflector::Reflector(Api& api, Loop& loop, Selection selection, ReflectorHandler handler)
    : machine_(std::make_shared<Machine>(api, loop, std::move(selection), std::move(handler))) {
  machine_->list_soon();
}

Reflector::~Reflector() {
  machine_->rest();
}

void Reflector::relist() {
  machine_->list_soon();
}

}  // namespace jobflow::kube
