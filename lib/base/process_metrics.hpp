// The process_* series that Prometheus's own client libraries export.
#pragma once

namespace jobflow {

// Call before each scrape. Without /proc, it leaves out the memory.
void update_process_metrics();

}  // namespace jobflow
