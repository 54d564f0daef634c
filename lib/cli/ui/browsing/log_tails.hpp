// Follows the logs that a page is showing.
#pragma once

#include <map>

#include "cli/pods/log_lines.hpp"
#include "cli/ui/call.hpp"

namespace jobflow::cli::ui {

class LogTails {
 public:
  // The logs stream on the loop of `cluster`, so that must be the loop which keeps running between requests.
  explicit LogTails(Cluster& cluster) : cluster_(cluster) {}

  // Returns the text that has come since the call's offset, and says if some of it is no longer kept. If the call's
  // `known` is not the id of this stream, it returns all the text. `asked` is used to check that the pod belongs to a
  // flow.
  std::string read(Cluster& asked, const Call& call);

 private:
  struct Tail {
    std::string id;
    LogLines lines{"", true};
    std::string text;
    std::size_t dropped = 0;  // bytes before `text`
    bool ended = false;
    std::string error;
    Pending stream;
    Pending expiry;
  };

  void open(Tail& tail, const Call& call);

  Cluster& cluster_;
  std::map<std::string, Tail> tails_;
};

}  // namespace jobflow::cli::ui
