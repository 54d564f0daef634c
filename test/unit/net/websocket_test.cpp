#include "net/websocket.hpp"

#include <catch2/catch.hpp>

#include "net/http.hpp"

namespace jobflow::net {
namespace {

using namespace std::string_literals;

TEST_CASE("WebSocket messages of each length come whole, however the bytes are split") {
  const std::string medium(300, 'm');
  const std::string large(65'536, 'l');
  const std::string bytes =
      "\x02\x02"
      "on"
      "\x89\x02"
      "hi"
      "\x80\x01"
      "e"
      "\x82\x00"
      "\x82\x7E\x01\x2C"s +
      medium + "\x82\x7F\0\0\0\0\0\x01\0\0"s + large +
      "\x88\x00"
      "\x82\x04"
      "late"s;
  const std::size_t piece = GENERATE(1, 7, 100'000);
  WebSocketReader reader;
  std::vector<std::string> messages;
  std::string reply;
  for (std::size_t start = 0; start < bytes.size(); start += piece) {
    const WebSocketReader::Received received = reader.feed(std::string_view(bytes).substr(start, piece));
    messages.insert(messages.end(), received.messages.begin(), received.messages.end());
    reply += received.reply;
  }
  CHECK(messages == std::vector<std::string>{"one", "", medium, large});
  CHECK(reader.is_closed());
  REQUIRE(reply.size() == 8);
  CHECK(reply.starts_with("\x8A\x82"));
  CHECK(std::string{static_cast<char>(reply[2] ^ reply[6]), static_cast<char>(reply[3] ^ reply[7])} == "hi");
}

TEST_CASE("A WebSocket frame that is masked or too large is refused by its header") {
  const std::string header = GENERATE("\x82\x81"s, "\x89\x7E\x01\x00"s, "\x82\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF"s);
  CHECK_THROWS_AS(WebSocketReader().feed(header), HttpError);
}

}  // namespace
}  // namespace jobflow::net
