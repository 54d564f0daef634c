#include "schedule/zone.hpp"

#include <date/tz.h>
#include <fmt/core.h>

#include "base/time.hpp"

namespace jobflow::schedule {

std::optional<Zone> Zone::find(std::string_view name) try {
  Zone zone;
  // So that a schedule in UTC needs no database.
  if (name != "UTC") zone.zone_ = date::locate_zone(name);
  return zone;
} catch (const std::runtime_error&) {
  return std::nullopt;
}

LocalTime Zone::local(Instant time) const {
  return LocalTime(zone_ == nullptr ? time.time_since_epoch() : zone_->to_local(time).time_since_epoch());
}

Zone::Instants Zone::instants(LocalTime time) const {
  if (zone_ == nullptr) return {Instant(time.time_since_epoch()), Instant(time.time_since_epoch())};
  const date::local_seconds shown(time.time_since_epoch());
  return {zone_->to_sys(shown, date::choose::earliest), zone_->to_sys(shown, date::choose::latest)};
}

std::string Zone::format(Instant time) const {
  const Instant shown(local(time).time_since_epoch());
  const auto minutes = std::chrono::duration_cast<std::chrono::minutes>(shown - time).count();
  std::string text = format_time(shown);
  if (minutes == 0) return text;
  text.pop_back();
  return fmt::format("{}{}{:02}:{:02}", text, minutes < 0 ? '-' : '+', std::abs(minutes) / 60, std::abs(minutes) % 60);
}

}  // namespace jobflow::schedule
