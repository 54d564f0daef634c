#include "cli/past/saved_logs.hpp"

#include <fmt/core.h>

#include <utf8cpp/utf8.h>
#include <map>

#include "cli/past/entries.hpp"
#include "cli/past/past_attempts.hpp"
#include "cli/pods/log_lines.hpp"
#include "cli/tree/paths.hpp"

namespace jobflow::cli {
namespace {

struct Search {
  Cluster& cluster;
  std::string root_uid;
  const LogsOptions& options;
  std::vector<std::pair<std::string, store::AttemptHistory>> found;  // each with its path

  void look_in(const std::string& flow, const std::string& above, const std::string& path, std::size_t depth) {
    const PathStart start = split_path(path);
    const StepOrItem wanted(start.first);
    std::map<std::string, store::AttemptHistory> latest;
    for (const store::HistoryEntry& entry : list_entries(cluster, flow, root_uid)) {
      const auto* saved = std::get_if<store::AttemptHistory>(&entry.content);
      if (saved == nullptr || (!path.empty() && saved->step != wanted.step)) continue;
      if (wanted.item && !has_values(saved->item, *wanted.item)) continue;
      if (start.rest.empty() && options.attempt > 0 && saved->attempt != options.attempt) continue;
      store::AttemptHistory& known = latest[above + attempt_of(*saved, entry.time).name()];
      if (known.attempt <= saved->attempt) known = *saved;
    }
    for (auto& [name, saved] : latest) {
      // The job of an attempt that has no log may be a child flow.
      if (saved.log.empty() && !saved.job.empty() && depth < model::max_flow_depth)
        look_in(saved.job, name + "/", start.rest, depth + 1);
      if (!saved.log.empty() && start.rest.empty()) found.emplace_back(name, std::move(saved));
    }
  }
};

}  // namespace

std::string as_utf8(std::string_view bytes) {
  // The library would throw for a sequence that the end cuts short.
  const std::string padded = std::string(bytes) + '\n';
  std::string text;
  utf8::replace_invalid(padded.begin(), padded.end(), std::back_inserter(text));
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::string_view tail_of(std::string_view log, std::int64_t count) {
  if (count < 0) return log;
  std::size_t start = log.size();
  for (; count > 0 && start > 0; --count) start = start < 2 ? 0 : log.rfind('\n', start - 2) + 1;
  return log.substr(start);
}

bool print_saved_log(const store::AttemptHistory& saved, const std::string& name, Prefix prefix,
                     const LogsOptions& options, const Console& console) {
  if (saved.log.empty() || (!options.container.empty() && options.container != saved.container)) return false;
  console.note(fmt::format("attempt {} of {} has no pods left; this is the saved end of its log ({}/{})", saved.attempt,
                           name, saved.pod, saved.container));
  LogLines lines(prefix == Prefix::Name ? console.style().paint(Colour::Cyan, fmt::format("[{}]", name)) + ' ' : "",
                 console.is_terminal());
  console.print(lines.feed(tail_of(console.is_terminal() ? as_utf8(saved.log) : saved.log, options.tail)));
  console.print(lines.finish());
  return true;
}

bool print_saved_logs(Cluster& cluster, const SavedFlow& flow, const std::string& path, const LogsOptions& options,
                      const Console& console) {
  Search search{cluster, flow.root_uid, options};
  search.look_in(flow.name, "", path, 0);
  bool has_printed = false;
  const Prefix prefix = search.found.size() == 1 && !path.empty() ? Prefix::None : Prefix::Name;
  for (const auto& [name, saved] : search.found)
    has_printed = print_saved_log(saved, name, prefix, options, console) || has_printed;
  return has_printed;
}

}  // namespace jobflow::cli
