// Moves artifacts to and from a bucket with rclone. Beside each artifact lies a mark, a file that is uploaded last and
// lists the others. The mark also holds what a bucket cannot: empty folders, links and executable bits. All of these
// functions throw StepProblem.
#pragma once

#include "helper/instructions.hpp"

namespace jobflow::helper {

// Downloads the inputs. Also writes a small object for each artifact, so that a bucket which refuses the step does so
// before the command has run for days.
void fetch_from_bucket(const Instructions& instructions);

void upload_to_bucket(const Instructions& instructions);

void delete_from_bucket(const Instructions& instructions, const std::string& url);

}  // namespace jobflow::helper
