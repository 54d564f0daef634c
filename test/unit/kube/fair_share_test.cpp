#include "kube/fair_share.hpp"

#include <catch2/catch.hpp>

#include <deque>

namespace jobflow::kube {
namespace {

// A user's name starts with its namespace's letter.
struct Sharing {
  std::string woken;
  FairShare share{{.per_user = 2, .per_namespace = 3, .shared = 4, .most = 5},
                  [this](const std::string& user) { woken += user + " "; }};
  std::deque<FairShare::Slot> slots;

  bool take(const std::string& user) {
    FairShare::Slot slot = share.take(user.substr(0, 1), user);
    if (slot) slots.push_back(slot);
    return slot != nullptr;
  }
};

TEST_CASE_METHOD(Sharing, "no user and no namespace can take every slot, however slow it is") {
  CHECK((take("a1") && take("a1") && !take("a1")));
  CHECK((take("a2") && !take("a2")));
  CHECK((take("b1") && !take("b1")));
  CHECK(take("c1"));
  CHECK_FALSE(take("d1"));
}

TEST_CASE_METHOD(Sharing, "a free slot goes round the namespaces, and round the users within one") {
  for (const auto* user : {"x1", "x1", "y1", "y1", "z1", "a1", "a2", "a3", "b1", "a1"}) take(user);
  REQUIRE(slots.size() == 5);
  slots.pop_back();
  for (const auto* user : {"a1", "b1", "a2"}) {
    REQUIRE(take(user));
    slots.pop_back();
  }
  CHECK(woken == "a1 b1 a2 a3 ");
}

TEST_CASE_METHOD(Sharing, "a turn that is not used passes on, and so does that of a user who has left") {
  for (const auto* user : {"a1", "a1", "a2", "a3", "a4", "a5"}) take(user);
  slots.pop_back();
  CHECK_FALSE(take("a6"));
  share.leave("a4");
  share.pass_turn("a3");
  CHECK(woken == "a3 a5 ");
  CHECK(share.has_waiting("a"));
}

TEST_CASE_METHOD(Sharing, "a heavy request counts against its own namespace only") {
  take("a1");
  FairShare::weigh(slots.back(), 10);
  CHECK((!take("a2") && take("b1")));
  slots.pop_front();
  CHECK(woken == "a2 ");
}

}  // namespace
}  // namespace jobflow::kube
