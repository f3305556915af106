#include "io/input_watch.h"

#include <fmt/core.h>

#include "core/error.h"
#include "io/formats.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void throw_changed(const fs::path& input, const fs::path& file) {
  throw DataError(input, fmt::format("{}changed while it was read", file == input ? "" : file.string() + " "));
}

}  // namespace

InputWatch::InputWatch(const std::vector<fs::path>& inputs) {
  for (const fs::path& input : inputs) {
    States& states = inputs_[input];
    states.emplace(input, state_of(input));
    for (const fs::path& file : known_files_of_input(input)) states.emplace(file, state_of(file));
  }
}

void InputWatch::check() const {
  for (const auto& [input, states] : inputs_) {
    for (const auto& [file, state] : states) {
      if (state_of(file) != state) throw_changed(input, file);
    }
    if (std::error_code unreachable; !fs::is_directory(input, unreachable)) continue;
    for (const fs::path& file : known_files_of_input(input)) {
      if (!states.contains(file)) throw_changed(input, file);
    }
  }
}

}  // namespace voxflow
