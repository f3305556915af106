#pragma once

#include <filesystem>
#include <string>

#include "os/descriptor.h"

namespace voxflow {

/// A file's size and time of change; empty if there is no such file.
std::string file_stamp(const std::filesystem::path& file);

/// A file's size and CRC-32, which a copy shares.
std::string content_stamp(const std::filesystem::path& file);

/// The place and stamp of an input and of all that is read with it: a header's data file, or a folder's files.
std::string input_stamp(const std::filesystem::path& input);

}  // namespace voxflow
