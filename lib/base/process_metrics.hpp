// The process_* series that Prometheus's own client libraries export.
#pragma once

namespace jobflow {

// Call this before each scrape. The memory series are left out where there is no /proc.
void update_process_metrics();

}  // namespace jobflow
