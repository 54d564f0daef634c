#include "net/http.hpp"

#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/status.hpp>

#include <algorithm>
#include <cctype>

#include "base/numbers.hpp"

namespace jobflow::net {
namespace {

namespace http = boost::beast::http;
using Text = boost::beast::string_view;
using boost::system::error_code;

// The text of `299 - "text"`.
std::string warning_text(std::string_view header) {
  const std::size_t quote = header.find('"');
  if (quote == std::string_view::npos) return std::string(header);
  std::string text;
  for (std::size_t at = quote + 1; at < header.size() && header[at] != '"'; ++at) {
    if (header[at] == '\\' && at + 1 < header.size()) ++at;
    text += header[at];
  }
  return text;
}

std::optional<Duration> whole_seconds(std::string_view text) {
  const auto seconds = parse_integer<std::uint16_t>(text);
  if (!seconds) return std::nullopt;
  return std::chrono::seconds(*seconds);
}

void check(const error_code& error) {
  if (!error || error == http::error::need_more) return;
  if (error == http::error::body_limit) throw HttpError(413, "the body is too large");
  if (error == http::error::header_limit) throw HttpError(431, "the header is too large");
  if (error == http::error::partial_message) throw HttpError(400, "the connection closed in the middle of a message");
  throw HttpError(400, "not valid HTTP: " + error.message());
}

}  // namespace

class HttpParser::Reader {
 public:
  virtual ~Reader() = default;
  // Returns how many bytes it has used.
  virtual std::size_t take(std::string_view bytes) = 0;
  virtual void end() = 0;
  virtual bool has_header() const = 0;
  virtual bool done() const = 0;
};

template <bool IsRequest>
class HttpParser::BeastReader final : public Reader, http::basic_parser<IsRequest> {
 public:
  BeastReader(HttpMessage& message, bool header_only, std::uint64_t body_limit, std::uint32_t header_limit)
      : message_(message), lookahead_limit_(header_limit) {
    this->skip(header_only);
    this->body_limit(body_limit);
    this->header_limit(header_limit);
  }

  std::size_t take(std::string_view bytes) override {
    std::size_t used = 0;
    error_code error;
    while (!error && used < bytes.size() && !done()) {
      used += this->put(boost::asio::const_buffer(bytes.data() + used, bytes.size() - used), error);
    }
    check(error);
    // Beast puts no limit on a chunk's header or on trailers.
    if (!done() && bytes.size() - used > lookahead_limit_) check(http::error::header_limit);
    return used;
  }

  void end() override {
    error_code error;
    this->put_eof(error);
    check(error);
  }

  bool has_header() const override { return has_header_; }
  bool done() const override { return this->is_done(); }

 private:
  void on_request_impl(http::verb /*verb*/, Text method, Text target, int /*version*/, error_code& /*error*/) override {
    message_.method = method;
    message_.target = target;
  }
  void on_response_impl(int code, Text /*reason*/, int /*version*/, error_code& /*error*/) override {
    message_.code = code;
  }
  void on_field_impl(http::field field, Text /*name*/, Text value, error_code& /*error*/) override {
    if (field == http::field::warning && !IsRequest) message_.warnings.push_back(warning_text(value));
    if (field == http::field::retry_after) message_.retry_after = whole_seconds(value);
    if (field == http::field::host) message_.host = value;
    if (field == http::field::origin) message_.origin = value;
    if (field == http::field::authorization) message_.authorization = value;
    if (field == http::field::expect) message_.expects_continue = boost::beast::iequals(value, "100-continue");
  }
  void on_header_impl(error_code& /*error*/) override {
    has_header_ = true;
    message_.keep_alive = this->keep_alive();
  }
  std::size_t on_body_impl(Text bytes, error_code& /*error*/) override {
    message_.body.append(bytes.data(), bytes.size());
    return bytes.size();
  }
  std::size_t on_chunk_body_impl(std::uint64_t /*remaining*/, Text bytes, error_code& error) override {
    return on_body_impl(bytes, error);
  }
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*length*/, error_code& /*error*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, error_code& /*error*/) override {}
  void on_finish_impl(error_code& /*error*/) override {}

  HttpMessage& message_;
  std::size_t lookahead_limit_;
  bool has_header_ = false;
};

HttpParser::HttpParser(Expect expect, std::uint64_t body_limit, std::uint32_t header_limit) {
  if (expect == Expect::Request) {
    reader_ = std::make_unique<BeastReader<true>>(message_, false, body_limit, header_limit);
  } else {
    reader_ =
        std::make_unique<BeastReader<false>>(message_, expect == Expect::ResponseHeader, body_limit, header_limit);
  }
}

HttpParser::~HttpParser() = default;

void HttpParser::feed(std::string_view bytes) {
  if (bytes.empty()) {
    if (!started_) throw HttpError(400, "the peer closed the connection");
    return reader_->end();
  }
  started_ = true;
  if (unread_.empty()) {
    unread_ = bytes.substr(reader_->take(bytes));
  } else {
    unread_ += bytes;
    unread_.erase(0, reader_->take(unread_));
  }
}

bool HttpParser::has_header() const {
  return reader_->has_header();
}

bool HttpParser::done() const {
  return reader_->done();
}

bool is_valid_header(std::string_view name, std::string_view value) {
  constexpr std::string_view punctuation = "!#$%&'*+-.^_`|~";
  const auto in_token = [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || punctuation.find(static_cast<char>(letter)) != std::string_view::npos;
  };
  const auto control = [](unsigned char letter) { return std::iscntrl(letter) != 0 && letter != '\t'; };
  return !name.empty() && std::ranges::all_of(name, in_token) && std::ranges::none_of(value, control);
}

std::string_view reason_phrase(int code) {
  return http::obsolete_reason(http::int_to_status(static_cast<unsigned>(code)));
}

}  // namespace jobflow::net
