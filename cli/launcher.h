// Runs a program with the sampler injected, and leaves its profile.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "cli/program.h"
#include "cli/workspace.h"
#include "store/part.h"

namespace pcsample {

// One of the files that are installed beside the program.
std::filesystem::path private_file(const char* name);

// `settings` has the user's choices. Throws StartError, with the workspace removed,
// or Error, with the workspace kept if it may hold samples.
Ending record_program(std::span<const std::string> command, Settings settings, Workspace& workspace,
                      Streams streams);

// The same, with no input or output for the program, and no file left.
Profile record_in_scratch(std::span<const std::string> command, const Settings& settings);

// Makes the profile at `output` out of what a killed launcher left, and says whether it did. It
// does not while the run may still be going on.
bool finish_abandoned_run(const std::filesystem::path& output);

// The profile so far of a run that is still going on, which is not disturbed.
Profile read_unfinished_run(const std::filesystem::path& output);

}  // namespace pcsample
