#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "base/text.hpp"

namespace jobflow::log {
namespace {

spdlog::level::level_enum to_spdlog(Level level) {
  switch (level) {
    case Level::Debug:
      return spdlog::level::debug;
    case Level::Info:
      return spdlog::level::info;
    case Level::Warning:
      return spdlog::level::warn;
    case Level::Error:
      return spdlog::level::err;
    case Level::Off:
      break;
  }
  return spdlog::level::off;
}

class Log {
 public:
  Log() { configure(Level::Info, Format::Text); }

  void configure(Level level, Format format) {
    format_ = format;
    logger_.set_level(to_spdlog(level));
    logger_.set_pattern(format == Format::Json ? R"({"ts":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l","msg":%v})"
                                               : "%Y-%m-%dT%H:%M:%S.%eZ %-7l %v",
                        spdlog::pattern_time_type::utc);
  }

  bool enabled(Level level) const { return level != Level::Off && logger_.should_log(to_spdlog(level)); }

  void write(Level level, std::string_view message) {
    std::string line = printable(message);
    if (format_ == Format::Json) line = quote(line);
    logger_.log(to_spdlog(level), spdlog::string_view_t(line));
  }

 private:
  spdlog::logger logger_{"jobflow", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
  Format format_ = Format::Text;
};

Log& instance() {
  static Log log;
  return log;
}

}  // namespace

void configure(Level level, Format format) {
  instance().configure(level, format);
}

bool enabled(Level level) {
  return instance().enabled(level);
}

void write(Level level, std::string_view message) {
  if (enabled(level)) instance().write(level, message);
}

}  // namespace jobflow::log
