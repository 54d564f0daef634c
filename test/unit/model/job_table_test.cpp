#include "model/job_table.hpp"

#include <catch2/catch.hpp>

#include <random>

namespace jobflow::model {
namespace {

TEST_CASE("a table of jobs finds them by node and by name, whether it is small or large") {
  constexpr NodeId nodes = 5;
  const auto seed = GENERATE(range(1U, 20U));
  std::minstd_rand dice(seed);
  JobTable table;
  std::vector<const Job*> added;
  for (int round = 0; round < 60; ++round) {
    if (added.empty() || dice() % 3 != 0) {
      added.push_back(&table.add({.node = dice() % nodes, .name = std::to_string(round)}));
    } else {
      const Job* job = added[dice() % added.size()];
      const std::string name = job->name;
      std::erase(added, job);
      table.erase(*job);
      REQUIRE(table.find(JobKind::Batch, name) == nullptr);
    }
    for (const Job* job : added) {
      REQUIRE(table.find(JobKind::Batch, job->name) == job);
      REQUIRE(table.find(JobKind::Pod, job->name) == nullptr);
      REQUIRE(&table.change(*job) == job);
    }
    for (NodeId node = 0; node < nodes; ++node) {
      std::vector<const Job*> found;
      for (const Job& job : table.of(node)) found.push_back(&job);
      std::vector<const Job*> wanted = added;
      std::erase_if(wanted, [&](const Job* job) { return job->node != node; });
      REQUIRE(found == wanted);
    }
  }
}

}  // namespace
}  // namespace jobflow::model
