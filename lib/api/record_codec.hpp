#pragma once
#include <stdexcept>
namespace jobflow::api {
struct UnreadableRecord : std::runtime_error {
  using std::runtime_error::runtime_error;
};
}  // namespace jobflow::api
