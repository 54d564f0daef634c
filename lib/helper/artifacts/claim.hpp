// Artifacts on a claim. The step mounts their folders, so nothing is copied.
#pragma once

#include "helper/instructions.hpp"
#include "helper/report.hpp"

namespace jobflow::helper {

Problem lost_input(const Transfer& input);

// Makes an empty, marked folder for each artifact, and checks the mark of each input. Throws Problem.
void prepare_claim(const Instructions& instructions);

// Takes the folder away in one step, so that no reader finds half of it, and then deletes it.
void delete_from_claim(const std::string& folder);

}  // namespace jobflow::helper
