#include "cli/render/render_locks.hpp"

#include "cli/render/terminal/table.hpp"
#include "cli/render/terminal/words.hpp"

namespace jobflow::cli {

std::string render_locks(const Locks& locks, const Style& style) {
  constexpr std::size_t most_named = 5;
  if (locks.empty()) return "";
  std::vector<Row> rows(1);
  for (const char* title : {"LOCK", "LIMIT", "HELD BY", "WAITING"}) rows.front().push_back(cell(title, Colour::Bold));
  for (const auto& [name, users] : locks) {
    rows.push_back({cell(name), cell(std::to_string(users.limit)),
                    cell(name_list(users.holders, most_named), Colour::Cyan),
                    cell(name_list(users.waiters, most_named))});
  }
  return '\n' + render_table(rows, style);
}

}  // namespace jobflow::cli
