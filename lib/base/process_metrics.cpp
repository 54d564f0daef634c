#include "base/process_metrics.hpp"

#include <unistd.h>

#include <chrono>
#include <ctime>
#include <fstream>

#include "base/metrics.hpp"

namespace jobflow {
namespace {

const auto start_time = std::chrono::system_clock::now();

}  // namespace

void update_process_metrics() {
  gauge("process_start_time_seconds", "When the process started, since the Unix epoch.")
      .Set(std::chrono::duration<double>(start_time.time_since_epoch()).count());

  prometheus::Counter& cpu = counter("process_cpu_seconds_total", "User and system CPU time.");
  cpu.Increment(static_cast<double>(std::clock()) / CLOCKS_PER_SEC - cpu.Value());

  double mapped_pages = 0;
  double resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages) {
    gauge("process_resident_memory_bytes", "Resident memory.")
        .Set(resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE)));
  }
}

}  // namespace jobflow
