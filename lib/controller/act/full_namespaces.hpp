// Remembers for a moment that a namespace takes no more jobs, so that thousands of steps need not each ask.
#pragma once

#include <map>

#include "kube/api.hpp"
#include "model/job.hpp"

namespace jobflow::controller {

class FullNamespaces {
 public:
  explicit FullNamespaces(const Loop& loop) : loop_(loop) {}

  // The jobs that a refusal holds for. A job counts only toward a quota on the number of its kind, so `step` is empty.
  // A bare pod also counts by what it asks for, so it speaks only for the other items of its step.
  struct Scope {
    std::string ns;
    model::JobKind kind;
    std::string step;  // with the uid of its flow

    auto operator<=>(const Scope&) const = default;
  };

  // Call with the reply to each create. Returns why the namespace is full, if that is what the reply says.
  std::optional<model::Note> note_reply(const Scope& scope, const kube::Response& reply);
  std::optional<model::Note> find(const Scope& scope) const;

 private:
  struct Refusal {
    model::Note why;
    Instant until;
  };

  const Loop& loop_;
  std::map<Scope, Refusal> refusals_;
};

inline constexpr std::string_view create_refused = "CreateRefused";
inline constexpr std::size_t max_refusal_bytes = 600;

}  // namespace jobflow::controller
