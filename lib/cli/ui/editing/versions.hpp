// Ties a change to the version that the page showed, and finds out what became of a change whose reply was lost.
#pragma once

#include "cli/ui/call.hpp"

namespace jobflow::cli::ui {

// The HTTP code for a write that was sent, and may or may not have taken effect. The page then asks for its outcome.
inline constexpr int outcome_unknown = 504;

// Reads the object afresh. Throws a conflict unless it has the call's uid and generation.
json::Document get_shown(Cluster& cluster, const kube::Resource& resource, const Call& call);

// A preview returns this digest of the spec that its change would leave, and describe_outcome() compares it.
std::string spec_digest(const json::Value& flow);

// Runs a function that writes. A failure that leaves the write in doubt is thrown with the code `outcome_unknown`.
template <class Write>
auto write_once(const Write& write) try {
  return write();
} catch (const RequestError& error) {
  constexpr int first_server_error = 500;
  if (error.code == 0 || error.code >= first_server_error) throw RequestError(outcome_unknown, error.what());
  throw;
}

// Whether the cluster holds what the call's edit or action would have left there. It changes nothing.
std::string describe_outcome(Cluster& cluster, const Call& call);

}  // namespace jobflow::cli::ui
