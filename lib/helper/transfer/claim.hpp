// Prepares and deletes artifacts on a PersistentVolumeClaim. The step mounts their folders, so nothing is copied.
#pragma once

#include "helper/instructions.hpp"
#include "helper/report.hpp"

namespace jobflow::helper {

StepProblem lost_input(const Transfer& input);

// Makes a folder with a mark file for each artifact, and checks that each input still has its mark. Throws StepProblem.
void prepare_claim(const Instructions& instructions);

// Takes the folder away in one step, so that no reader finds half of it, and then deletes it.
void delete_from_claim(const std::string& folder);

}  // namespace jobflow::helper
