// A time zone of the system's database.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace jobflow::schedule {

using Instant = std::chrono::sys_seconds;
// What a clock on the wall shows, counted as if that were UTC.
using LocalTime = std::chrono::local_seconds;

class Zone {
 public:
  // The instants at which clocks show a local time. They differ only for a time that comes twice, as summer time ends.
  struct Instants {
    Instant first;  // for a time that the clocks skip, the instant at which they jump
    Instant last;
  };

  // The default zone is UTC.
  Zone();
  static std::optional<Zone> find(std::string_view name);

  LocalTime local(Instant time) const;
  Instants instants(LocalTime time) const;
  // Writes RFC 3339, with the zone's offset.
  std::string format(Instant time) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

}  // namespace jobflow::schedule
