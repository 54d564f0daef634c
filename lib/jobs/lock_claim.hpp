// Works out which locks a step asks for. The claim is kept in the annotation flow.volcano.sh/locks of its job, pods or
// sub-flow, which is a stored format.
#pragma once

#include "json/json.hpp"
#include "model/flow.hpp"
#include "model/locks.hpp"

namespace jobflow::jobs {

// Throws model::InvalidValue if a value makes the name of a lock empty or too long.
model::LockClaim claim_locks(const model::Flow& flow, const model::Step& step, model::ItemKey item,
                             const model::Item& values_of_item, const model::Resolve& values);

std::string encode_lock_claim(const model::LockClaim& claim);
// Returns a claim on no locks if the text cannot be read.
model::LockClaim decode_lock_claim(std::string_view text);

}  // namespace jobflow::jobs
