#include "model/record/node_table.hpp"

#include <catch2/catch.hpp>

#include <random>

namespace jobflow::model {
namespace {

TEST_CASE("a table of nodes keeps their order and their addresses through additions and erasures") {
  constexpr NodeId step = 1000;
  const NodeId ids = GENERATE(6U, 12U, 40U);
  std::minstd_rand dice(1);
  NodeTable table;
  std::vector<NodeId> order;
  std::map<NodeId, const NodeTable::Entry*> addresses;
  for (int round = 0; round < 3000; ++round) {
    const NodeId id = dice() % ids;
    // It fills and empties in turns, so that gaps are closed too.
    if (dice() % 10 < (round / 200 % 2 == 0 ? 9U : 1U)) {
      const NodeTable::Entry& entry = table.put({.node = {.id = id, .group = step}});
      if (addresses.emplace(id, &entry).second) order.push_back(id);
    } else {
      table.erase(id);
      addresses.erase(id);
      std::erase(order, id);
    }
    std::vector<NodeId> walked;
    for (const NodeTable::Entry& entry : table.entries()) walked.push_back(entry.node.id);
    REQUIRE(walked == order);
    REQUIRE(table.size() == order.size());
    REQUIRE(std::ranges::all_of(order, [&](NodeId each) { return &table.at(each) == addresses.at(each); }));
    const NodeId sought = dice() % ids;
    REQUIRE(table.find(sought) == (addresses.contains(sought) ? addresses.at(sought) : nullptr));
  }
}

}  // namespace
}  // namespace jobflow::model
