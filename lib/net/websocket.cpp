#include "net/websocket.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <optional>
#include <utility>

#include "base/digest.hpp"
#include "net/http.hpp"

namespace jobflow::net {
namespace {

constexpr std::uint64_t max_message_bytes = std::uint64_t{16} << 20U;
constexpr std::size_t max_control_bytes = 125;
constexpr unsigned high_bit = 0x80;

namespace opcode {
constexpr unsigned close = 8;  // this and all above are control frames
constexpr unsigned ping = 9;
constexpr unsigned pong = 10;
}  // namespace opcode

struct Frame {
  unsigned opcode;
  bool is_last;
  std::string_view payload;
};

// Empty until the whole frame is there.
std::optional<Frame> take_frame(std::string_view& bytes, std::uint64_t room) {
  if (bytes.size() < 2) return std::nullopt;
  const auto byte = [&](std::size_t index) -> unsigned { return static_cast<unsigned char>(bytes[index]); };
  const unsigned code = byte(0) & 0x0FU;
  if ((byte(1) & high_bit) != 0) throw HttpError(400, "the server has masked a WebSocket frame");
  // The two highest lengths say how many bytes follow with the real one.
  const std::size_t header = byte(1) == 127 ? 10 : byte(1) == 126 ? 4 : 2;
  if (bytes.size() < header) return std::nullopt;
  std::uint64_t length = header == 2 ? byte(1) : 0;
  for (std::size_t index = 2; index < header; ++index) length = (length << 8U) | byte(index);
  if (length > (code >= opcode::close ? max_control_bytes : room))
    throw HttpError(413, "a WebSocket message is too large");
  if (bytes.size() - header < length) return std::nullopt;
  const Frame frame{code, (byte(0) & high_bit) != 0, bytes.substr(header, length)};
  bytes.remove_prefix(header + length);
  return frame;
}

// A client must mask what it sends.
std::string pong_for(std::string_view payload) {
  const std::string mask = random_token().substr(0, 4);
  std::string frame = {static_cast<char>(high_bit | opcode::pong), static_cast<char>(high_bit | payload.size())};
  frame += mask;
  for (std::size_t index = 0; index < payload.size(); ++index)
    frame +=
        static_cast<char>(static_cast<unsigned char>(payload[index]) ^ static_cast<unsigned char>(mask[index % 4]));
  return frame;
}

}  // namespace

std::string websocket_headers(std::string_view subprotocol) {
  // The key is 16 bytes in base 64, of which hex digits are a part.
  return fmt::format(
      "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {}A==\r\n"
      "Sec-WebSocket-Protocol: {}\r\n",
      random_token().substr(0, 21), subprotocol);
}

WebSocketReader::Received WebSocketReader::feed(std::string_view bytes) {
  Received received;
  std::string_view rest = unread_.append(bytes);
  while (!closed_) {
    const std::optional<Frame> frame = take_frame(rest, max_message_bytes - message_.size());
    if (!frame) break;
    closed_ = frame->opcode == opcode::close;
    if (frame->opcode == opcode::ping) received.reply += pong_for(frame->payload);
    if (frame->opcode >= opcode::close) continue;
    message_ += frame->payload;
    if (frame->is_last) received.messages.push_back(std::exchange(message_, {}));
  }
  unread_.erase(0, unread_.size() - rest.size());
  return received;
}

}  // namespace jobflow::net
