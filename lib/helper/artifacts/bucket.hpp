// Artifacts in a bucket, which rclone moves. The mark beside each one lists its files, and is uploaded after them. It
// also holds what a bucket cannot: empty folders, links and executable bits. All of these throw Problem.
#pragma once

#include "helper/instructions.hpp"

namespace jobflow::helper {

// Downloads the inputs. Also writes a small object for each artifact, so that a bucket which refuses the step does so
// before the command has run for days.
void fetch_from_bucket(const Instructions& instructions);

void upload_to_bucket(const Instructions& instructions);

void delete_from_bucket(const Instructions& instructions, const std::string& url);

}  // namespace jobflow::helper
