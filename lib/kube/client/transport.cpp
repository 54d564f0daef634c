#include "kube/client/transport.hpp"

#include <fmt/core.h>

#include <iterator>
#include <optional>

#include "base/log.hpp"
#include "base/text.hpp"
#include "net/http.hpp"
#include "net/websocket.hpp"

namespace jobflow::kube {
namespace {

constexpr Duration header_timeout = std::chrono::seconds(40);  // for a request with no timeout of its own
constexpr int switching_protocols = 101;
constexpr std::size_t max_whole_body = std::size_t{256} << 20U;
constexpr std::size_t max_warning_bytes = 1024;
constexpr std::size_t max_remembered_warnings = 256;

const char* name_of(Method method) {
  switch (method) {
    case Method::Post:
      return "POST";
    case Method::Put:
      return "PUT";
    case Method::Patch:
      return "PATCH";
    case Method::Delete:
      return "DELETE";
    case Method::Get:
      break;
  }
  return "GET";
}

std::string header_line(std::string_view name, std::string_view value) {
  if (!net::is_valid_header(name, value)) throw std::runtime_error(fmt::format("{} holds a control character", name));
  return fmt::format("{}: {}\r\n", name, value);
}

}  // namespace

// One request, from credentials through connection and write to the end of the reply. It owns all that it waits for,
// so destroying it cancels it.
class Transport::Exchange {
 public:
  Exchange(Transport& transport, std::shared_ptr<const Request> request, Duration timeout, StreamHandler handler,
           std::string_view subprotocol)
      : transport_(transport),
        request_(std::move(request)),
        subprotocol_(subprotocol),
        handler_(std::make_shared<const StreamHandler>(std::move(handler))),
        endless_(timeout == Duration::zero()),
        timeout_(endless_ ? header_timeout : timeout),
        began_(transport.loop_.now()),
        step_(transport.loop_.after(Duration::zero(), [this] { authenticate(); })) {
    start_clock();
  }

 private:
  void start_clock() {
    deadline_ = transport_.loop_.after(timeout_, [this] { time_out(); });
  }

  void authenticate() {
    if (transport_.credentials_.ready()) return connect();
    logging_in_ = true;
    if (transport_.credentials_.plugin()->awaited) deadline_.reset();
    step_ = transport_.credentials_.renew([this](const std::string& failure) {
      logging_in_ = false;
      if (!deadline_) start_clock();
      if (!failure.empty()) return fail(failure);
      connect();
    });
  }

  void connect() {
    transport_.pool_.follow_certificate_files();
    pool_generation_ = transport_.pool_.generation();
    socket_ = transport_.pool_.take_idle();
    reused_ = socket_ != nullptr;
    if (reused_) return write();
    open();
  }

  void open() {
    step_ = transport_.pool_.open([this](std::unique_ptr<net::Socket> socket, const std::string& failure) {
      socket_ = std::move(socket);
      if (socket_) return write();
      transport_.pool_.doubt_certificates();
      fail(failure);
    });
  }

  void write() {
    if (request_->still_wanted && !request_->still_wanted()) {
      transport_.pool_.give_back(std::move(socket_), pool_generation_);
      return end({.delivery = Delivery::NotSent, .error = "no longer wanted"});
    }
    written_ = true;
    credentials_generation_ = transport_.credentials_.generation();
    reply_.emplace(net::HttpParser::Expect::Response);
    // A server that refuses a request early closes without reading it, so an answer may wait behind a failed write.
    socket_->write(transport_.serialize(*request_, subprotocol_), [this](const std::string& failure) {
      write_failed_ = !failure.empty();
      read();
    });
  }

  void read() {
    socket_->read([this](std::string_view bytes, const std::string& failure) {
      if (!failure.empty()) return lose_connection(failure);
      try {
        reply_->feed(bytes);
      } catch (const net::HttpError& error) {
        if (pass_on()) lose_connection(error.what());
        return;
      }
      if (!pass_on()) return;
      if (reply_->message().body.size() > max_whole_body) return fail("the reply is larger than 256 MiB");
      if (!reply_->done()) return read();
      if (subprotocol_.empty() || reply_->message().code != switching_protocols) return complete();
      if (endless_) deadline_.reset();
      take_frames(reply_->surplus());
    });
  }

  void read_frames() {
    socket_->read([this](std::string_view bytes, const std::string& failure) {
      if (bytes.empty()) return fail(failure.empty() ? "the server closed the connection" : failure);
      take_frames(bytes);
    });
  }

  void take_frames(std::string_view bytes) {
    net::WebSocketReader::Received received;
    try {
      received = frames_.feed(bytes);
    } catch (const net::HttpError& error) {
      return fail(error.what());
    }
    const auto handler = handler_;
    for (const std::string& message : received.messages) {
      handler->chunk(message);
      if (handler.use_count() == 1) return;  // the handler has destroyed this exchange
    }
    if (frames_.is_closed()) {
      record(switching_protocols);
      return end({.code = 200});
    }
    if (received.reply.empty()) return read_frames();
    socket_->write(std::move(received.reply), [this](const std::string& /*failure*/) { read_frames(); });
  }

  // Hands what has arrived to a stream's handler. False if the handler has destroyed this exchange.
  bool pass_on() {
    net::HttpMessage& message = reply_->message();
    if (!handler_->chunk || !reply_->has_header() || message.code / 100 != 2) return true;
    const auto handler = handler_;
    const auto destroyed = [&] { return handler.use_count() == 1; };
    if (!std::exchange(opened_, true)) {
      if (endless_) deadline_.reset();
      if (handler->opened) handler->opened();
      if (destroyed()) return false;
    }
    if (message.body.empty()) return true;
    std::string chunk = std::move(message.body);
    handler->chunk(chunk);
    if (destroyed()) return false;
    chunk.clear();
    message.body = std::move(chunk);
    return true;
  }

  void complete() {
    net::HttpMessage& message = reply_->message();
    if (message.keep_alive && !write_failed_ && reply_->surplus().empty() && message.code >= 200) {
      transport_.pool_.give_back(std::move(socket_), pool_generation_);
    }
    if (message.code < 200) return fail(fmt::format("unexpected interim reply {}", message.code));
    if (message.code == 401) {
      transport_.credentials_.rejected(credentials_generation_);
      transport_.pool_.doubt_certificates();
    }
    record(message.code);
    transport_.log_warnings(*request_, message.warnings);
    end({.code = message.code,
         .body = std::move(message.body),
         .warnings = std::move(message.warnings),
         .retry_after = message.retry_after});
  }

  // A connection can die unseen while it is idle. Only a read is safe to repeat then.
  void lose_connection(const std::string& cause) {
    if (request_->method != Method::Get || !reused_ || reply_->started()) return fail(cause);
    reused_ = false;
    socket_.reset();
    pool_generation_ = transport_.pool_.generation();
    open();
  }

  void time_out() {
    if (logging_in_)
      return fail("timed out waiting for the credential plugin " + transport_.credentials_.plugin()->command);
    // Whatever silenced this connection has probably silenced the others.
    if (written_) transport_.pool_.retire_all();
    fail(fmt::format("timed out waiting for {}", transport_.pool_.server().text()));
  }

  void fail(const std::string& cause) {
    record(0);
    end({.delivery = written_ ? Delivery::Unknown : Delivery::NotSent, .error = cause});
  }

  void record(int code) {
    const Duration taken = transport_.loop_.now() - began_;
    transport_.count(request_->method, code);
    if (!handler_->chunk) transport_.time(request_->method, taken);
    log::debug("{} {}: {} after {} ms", name_of(request_->method), request_->target, code,
               std::chrono::duration_cast<std::chrono::milliseconds>(taken).count());
  }

  void end(Response response) {
    socket_.reset();
    step_.reset();
    deadline_.reset();
    const auto handler = handler_;
    if (handler->ended) handler->ended(std::move(response));
  }

  Transport& transport_;
  const std::shared_ptr<const Request> request_;
  const std::string subprotocol_;                       // empty unless it asks for a WebSocket
  const std::shared_ptr<const StreamHandler> handler_;  // shared only with a call in progress
  const bool endless_;
  const Duration timeout_;
  const Instant began_;
  Pending deadline_;
  Pending step_;
  std::unique_ptr<net::Socket> socket_;
  std::optional<net::HttpParser> reply_;
  net::WebSocketReader frames_;
  std::uint64_t pool_generation_ = 0;
  std::uint64_t credentials_generation_ = 0;
  bool logging_in_ = false;
  bool reused_ = false;
  bool written_ = false;
  bool write_failed_ = false;
  bool opened_ = false;
};

Transport::Transport(net::EventLoop& loop, const Config& config, const std::string& user_agent)
    : loop_(loop),
      pool_(loop, config),
      host_(net::authority(pool_.server().host, pool_.server().port)),
      fixed_headers_(header_line("Host", host_) + header_line("User-Agent", user_agent)),
      credentials_(loop, config.identity, [this](const net::KeyPair& pair) { pool_.use_key_pair(pair); }) {
  for (const auto& [name, value] : config.identity.impersonation) fixed_headers_ += header_line(name, value);
}

Pending Transport::exchange(std::shared_ptr<const Request> request, Duration timeout, StreamHandler handler,
                            std::string_view subprotocol) {
  return std::make_shared<Exchange>(*this, std::move(request), timeout, std::move(handler), subprotocol);
}

std::string Transport::serialize(const Request& request, std::string_view subprotocol) const {
  constexpr std::size_t usual_header_size = 512;
  const std::string& authorization = credentials_.authorization();
  std::string bytes;
  bytes.reserve(usual_header_size + authorization.size() + request.body.size());
  const auto out = std::back_inserter(bytes);
  fmt::format_to(out, "{} {}{} HTTP/1.1\r\n{}Accept: {}\r\n", name_of(request.method), pool_.server().path,
                 request.target, fixed_headers_, request.accept);
  if (!authorization.empty()) fmt::format_to(out, "Authorization: {}\r\n", authorization);
  if (!subprotocol.empty()) bytes += net::websocket_headers(subprotocol);
  if (request.method != Method::Get) {
    fmt::format_to(out, "Content-Type: {}\r\nContent-Length: {}\r\n\r\n", request.content_type, request.body.size());
    bytes += request.body;
  } else {
    bytes += "\r\n";
  }
  return bytes;
}

// Each warning is logged once, since the server repeats it for every job of a template.
void Transport::log_warnings(const Request& request, const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) {
    const std::string text = shorten(warning, max_warning_bytes);
    if (logged_warnings_.contains(text)) continue;
    if (logged_warnings_.size() == max_remembered_warnings) logged_warnings_.clear();
    logged_warnings_.insert(text);
    log::info("the server warns of {} {}: {}", name_of(request.method), request.target, text);
  }
}

void Transport::count(Method method, int code) {
  prometheus::Counter*& series = counts_[{method, code}];
  if (series == nullptr) {
    series = &counter(
        "rest_client_requests_total", "Requests to the API server.",
        {{"code", code == 0 ? "<error>" : std::to_string(code)}, {"host", host_}, {"method", name_of(method)}});
  }
  series->Increment();
}

void Transport::time(Method method, Duration taken) {
  prometheus::Histogram*& series = durations_[method];
  if (series == nullptr) {
    series = &histogram("rest_client_request_duration_seconds", "How long a request to the API server took.",
                        {{"host", host_}, {"verb", name_of(method)}});
  }
  series->Observe(std::chrono::duration<double>(taken).count());
}

}  // namespace jobflow::kube
