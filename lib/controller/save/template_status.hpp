// Keeps each template's jobDependsOnList, behind all other work.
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

  // The template's list may be out of date.
  void check(const std::string& ns, const std::string& name);
  // Until this is called, it only remembers what to check.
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
