#include "io/files/input_watch.h"

#include <fmt/core.h>

#include "core/error.h"
#include "io/image/formats.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_changed(const fs::path& input, const fs::path& file) {
  throw DataError(input, fmt::format("{}changed while it was read", file == input ? "" : file.string() + " "));
}

std::string checksum_or_nothing(const fs::path& file) {
  try {
    return content_stamp(file);
  } catch (const std::runtime_error&) {
    return "";  // Reading it will say why.
  }
}

}  // namespace

InputWatch::InputWatch(const std::vector<fs::path>& inputs, By by) {
  for (const fs::path& input : inputs) {
    States& states = inputs_[input];
    states.emplace(input, state_of(input));
    for (const fs::path& file : known_files_of_input(input)) states.emplace(file, state_of(file));
    for (const auto& [file, state] : states) {
      if (state && by == By::Checksums) checksums_[file] = checksum_or_nothing(file);
    }
  }
}

void InputWatch::check() const {
  for (const auto& [input, states] : inputs_) {
    for (const auto& [file, state] : states) {
      const std::optional<FileState> now = state_of(file);
      if (now == state) continue;
      if (was_written(state, now) || (checksums_.contains(file) && checksums_.at(file) != checksum_or_nothing(file)))
        throw_changed(input, file);
    }
    if (std::error_code unreachable; !fs::is_directory(input, unreachable)) continue;
    for (const fs::path& file : known_files_of_input(input)) {
      if (!states.contains(file)) throw_changed(input, file);
    }
  }
}

}  // namespace voxflow
