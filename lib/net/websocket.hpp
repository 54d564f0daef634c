// The part of the WebSocket protocol (RFC 6455) that a client needs if it only listens.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace jobflow::net {

// The header lines with which a GET asks to become a WebSocket.
std::string websocket_headers(std::string_view subprotocol);

// Reads a server's frames from bytes that are split anywhere.
class WebSocketReader {
 public:
  struct Received {
    std::vector<std::string> messages;
    std::string reply;  // frames to send back
  };

  // Throws HttpError.
  Received feed(std::string_view bytes);
  bool is_closed() const { return closed_; }

 private:
  std::string unread_;
  std::string message_;  // the fragments so far
  bool closed_ = false;
};

}  // namespace jobflow::net
