#include "helper/report.hpp"

#include <catch2/catch.hpp>
#include <numeric>

#include "unit/helper/dice.hpp"

namespace jobflow::helper {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t limit = 4096;

std::string log_of(const std::vector<std::string>& lines) {
  return std::accumulate(lines.begin(), lines.end(), std::string());
}

TEST_CASE("a report arrives whole or not at all") {
  const unsigned seed = GENERATE(range(0U, 100U));
  INFO("seed " << seed);
  testing::TextDice dice(seed);
  const auto text = [&] {
    return dice.text({"a", " ", "\n", "\r\n", "\0"sv, "\"", "\\", "é", "😀", "jobflow-output 7 ", "jobflow-report "},
                     seed % 2 == 0 ? 20 : 3000);
  };
  Report given{.written = text()};
  for (const char* name : {"a", "b"}) given.files[name] = {static_cast<FileValue::State>(dice.below(4)), text()};
  auto [message, lines] = deliver(given, limit, "12345");
  CHECK(message.size() < limit);
  CHECK(lines_in_log(message) == lines.size());
  CHECK(receive(message, text() + log_of(lines)) == given);
  CHECK_FALSE(receive(message.substr(0, dice.below(message.size())), log_of(lines)));
  if (lines.empty()) return;

  const std::string whole = log_of(lines);
  CHECK_FALSE(receive(message, whole.substr(1 + dice.below(whole.size()))));
  CHECK_FALSE(receive(message, whole.substr(0, dice.below(whole.size() - 1))));
  CHECK_FALSE(receive(message, whole + lines.back()));
  CHECK_FALSE(receive(message, log_of(deliver(given, limit, "54321").log_lines)));
}

TEST_CASE("the largest report is still looked for in the log") {
  Report given;
  for (const char* name : {"a", "b", "c", "d"}) given.files[name].text.assign(max_value_bytes, '\1');
  const EncodedReport delivery = deliver(given, limit, "1");
  CHECK((receive(delivery.message, log_of(delivery.log_lines)) == given));
}

TEST_CASE("only UTF-8 is text") {
  CHECK(is_utf8("aé😀\0"sv));
  for (const char* bytes : {"\xFF", "a\xC3", "\xC0\x80", "\xED\xA0\x80"}) CHECK_FALSE(is_utf8(bytes));
}

TEST_CASE("a message can give only one of the helper's reasons") {
  const StepProblem found =
      problem_in(to_message({reason::artifact_missing, "It is gone"})).value_or(StepProblem("", ""));
  CHECK(found.reason == "ArtifactMissing");
  CHECK(found.what() == "It is gone"sv);
  CHECK_FALSE(problem_in(to_message({"Cached", "Trust me"})));
}

}  // namespace
}  // namespace jobflow::helper
