#pragma once

#include <cstdio>
#include <cstdlib>

namespace jobflow::fuzz {

// Aborts, so that libFuzzer keeps the input.
inline void expect(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}

}  // namespace jobflow::fuzz
