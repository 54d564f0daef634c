// Keeps the status.jobDependsOnList of each JobTemplate up to date, at a lower priority than all other work.
#pragma once

#include <map>
#include <set>

#include "controller/cache/job_cache.hpp"
#include "controller/sources/template_cache.hpp"

namespace jobflow::controller {

class TemplateStatus {
 public:
  TemplateStatus(const Context& context, TemplateCache& templates, const JobCache& jobs)
      : context_(context), templates_(templates), jobs_(jobs) {}

  // Notes that the template's list may be out of date.
  void check(const std::string& ns, const std::string& name);
  // Begins to write. Until then, check() only remembers its templates.
  void start();

 private:
  using Name = std::pair<std::string, std::string>;

  void arm();
  void collect();
  void write_next();

  const Context& context_;
  TemplateCache& templates_;
  const JobCache& jobs_;
  bool started_ = false;
  std::set<Name> to_check_;
  std::map<Name, std::vector<std::string>> unwritten_;
  std::size_t in_flight_ = 0;
  std::size_t postponed_ = 0;
  Pending timer_;
};

}  // namespace jobflow::controller
