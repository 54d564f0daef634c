// The fields of a spec that Volcano's stock CRD lacks. If that CRD comes back, as with a Helm upgrade, the server hides
// them, and what is left is not what the user wrote.
#pragma once

#include <string>
#include <string_view>

#include "json/json.hpp"

namespace jobflow::store {

// A field of the status that marks a flow as using additions. The stock CRD hides it too, but its entry in
// managedFields stays, and so reveals the loss.
inline constexpr std::string_view uses_additions_field = "usesAdditions";

// Whether the flow would run differently without the fields that the stock CRD lacks.
bool uses_additions(const json::Value& object);
bool has_lost_additions(const json::Value& object);
// The message for a user whose write of this field was dropped by the stock CRD.
std::string dropped_field_message(std::string_view field);

}  // namespace jobflow::store
