#include "io/transform/conventions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include "core/text/shell_words.h"

namespace voxflow {

std::optional<Convention> parse_convention(std::string_view name) {
  const auto* const found = std::ranges::find(conventions, name, &ConventionTraits::name);
  if (found == conventions.end()) return std::nullopt;
  return static_cast<Convention>(found - conventions.begin());
}

bool lacks_fixed_grid(Convention convention) {
  return convention == Convention::flirt || traits_of(convention).space == VectorSpace::voxels;
}

std::string as_command_word(const std::filesystem::path& file) {
  return shell_line({(file.string().starts_with('-') ? "." / file : file).string()});
}

std::string conversion_advice(const std::filesystem::path& file, const std::vector<Convention>& candidates) {
  std::vector<std::string> commands;
  for (const Convention candidate : candidates) {
    const ConventionTraits& traits = traits_of(candidate);
    const char* fixed = lacks_fixed_grid(candidate) ? " --fixed FIXED" : "";  // In a shell command.
    const char* moving = traits.counts_voxels() ? " --moving MOVING" : "";    // In a shell command.
    commands.push_back(fmt::format("`voxflow convert {} --from {}{}{} -o converted{}`", as_command_word(file),
                                   traits.name, fixed, moving, traits.stored == StoredAs::matrix ? ".tfm" : ".nii.gz"));
  }
  return fmt::format("say what it is with {} (`voxflow convert --help` lists all conventions)",
                     fmt::join(commands, " or "));
}

}  // namespace voxflow
