// HTTP/1.1 messages, with Beast's parser kept behind a plain interface.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/loop.hpp"

namespace jobflow::net {

// A request or a response. It keeps only the headers that this library reads.
struct HttpMessage {
  std::string method;
  std::string target;
  bool expects_continue = false;
  std::string host;
  std::string origin;
  std::string authorization;

  int code = 0;
  std::vector<std::string> warnings;
  std::optional<Duration> retry_after;

  bool keep_alive = false;
  std::string body;  // the part that has arrived since the caller last emptied this
};

struct HttpError : std::runtime_error {
  HttpError(int refusal, const std::string& cause) : std::runtime_error(cause), code(refusal) {}
  int code;  // what a server should answer
};

// Reads one message from bytes that are split anywhere.
class HttpParser {
 public:
  enum class Expect { Request, Response, ResponseHeader };
  static constexpr std::uint32_t max_header_size = 1U << 20U;
  // A huge limit stands for none, since Beast's own "no limit" has been unreliable.
  static constexpr std::uint64_t any_size = std::numeric_limits<std::uint64_t>::max() / 2;

  explicit HttpParser(Expect expect, std::uint64_t body_limit = any_size, std::uint32_t header_limit = max_header_size);
  ~HttpParser();
  HttpParser(const HttpParser&) = delete;
  HttpParser& operator=(const HttpParser&) = delete;

  // Empty `bytes` mean that the peer has closed. Throws HttpError.
  void feed(std::string_view bytes);

  bool started() const { return started_; }
  bool has_header() const;
  bool done() const;
  HttpMessage& message() { return message_; }
  // The bytes that came after the message, once done() is true.
  const std::string& surplus() const { return unread_; }

 private:
  class Reader;
  template <bool IsRequest>
  class BeastReader;

  HttpMessage message_;
  std::unique_ptr<Reader> reader_;
  std::string unread_;
  bool started_ = false;
};

// Whether a header line can be written from these without changing the meaning of the message.
bool is_valid_header(std::string_view name, std::string_view value);
// The words for a status code, such as "Not Found".
std::string_view reason_phrase(int code);

}  // namespace jobflow::net
