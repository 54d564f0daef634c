// The times of a schedule, written as for a batch/v1 CronJob.
#pragma once

#include <bitset>
#include <stdexcept>

#include "schedule/zone.hpp"

namespace jobflow::schedule {

struct BadCron : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Cron {
 public:
  struct Field {
    std::bitset<64> values;
    bool unrestricted = false;  // it has a `*` or `?` with no step
  };

  // Makes a schedule that never fires.
  Cron() = default;
  // Throws BadCron.
  Cron(std::string_view text, Zone zone);

  const Zone& zone() const { return zone_; }
  // The schedule's first time after `after`, if there ever is one.
  std::optional<Instant> next(Instant after) const;

 private:
  bool falls_on(std::chrono::local_days day) const;

  Zone zone_;
  std::chrono::seconds period_{};  // set only by @every, which leaves the fields below unused
  Field minutes_;
  Field hours_;
  Field days_;
  Field months_;
  Field weekdays_;
};

}  // namespace jobflow::schedule
