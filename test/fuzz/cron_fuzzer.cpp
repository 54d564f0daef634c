// Any text is refused with a cause, or gives times that go forward.
#include <array>
#include <cstdint>

#include "fuzz/expect.hpp"
#include "schedule/cron.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace jobflow::schedule;
  static const std::array zones = {Zone(), Zone::find("Europe/Paris").value(),
                                   Zone::find("Australia/Lord_Howe").value()};
  constexpr Instant before_a_jump(std::chrono::seconds(1'792'880'000));
  try {
    const Cron cron({reinterpret_cast<const char*>(data), size}, zones.at(size % zones.size()));
    const std::optional<Instant> first = cron.next(before_a_jump);
    if (!first) return 0;
    jobflow::fuzz::expect(
        *first > before_a_jump && cron.next(*first - std::chrono::seconds(1)) == first && cron.next(*first) > first,
        "times go forward");
  } catch (const BadCron& error) {
    jobflow::fuzz::expect(*error.what() != 0, "a refusal has a cause");
  }
  return 0;
}
