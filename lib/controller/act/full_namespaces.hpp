// Remembers for a moment that a namespace takes no more jobs, so that thousands of steps need not each ask.
#pragma once

#include <map>

#include "kube/api.hpp"
#include "model/job.hpp"

namespace jobflow::controller {

class FullNamespaces {
 public:
  explicit FullNamespaces(const Loop& loop) : loop_(loop) {}

  // Call with the reply to each create. Returns why the namespace is full, if that is what the reply says.
  std::optional<model::Note> note_reply(const std::string& ns, const model::JobKind& kind, const kube::Response& reply);
  std::optional<model::Note> find(const std::string& ns, const model::JobKind& kind) const;

 private:
  struct Refusal {
    model::Note why;
    Instant until;
  };

  const Loop& loop_;
  std::map<std::pair<std::string, model::JobKind>, Refusal> refusals_;
};

inline constexpr std::string_view create_refused = "CreateRefused";
inline constexpr std::size_t max_refusal_bytes = 600;

}  // namespace jobflow::controller
