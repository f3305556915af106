#include "cli/flags/common_flags.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"
#include "core/text/text.h"

namespace voxflow {
namespace {

std::optional<Vec3> parse_spacing(const std::string& text) {
  const std::vector<std::string_view> pieces = split(text, text.find('x') == std::string::npos ? ',' : 'x');
  if (pieces.size() != 3) return std::nullopt;
  Vec3 spacing;
  for (int axis = 0; axis < 3; ++axis) {
    spacing[axis] = parse_number<double>(pieces[axis]).value_or(0);
    if (!(spacing[axis] > 0 && std::isfinite(spacing[axis]))) return std::nullopt;
  }
  return spacing;
}

}  // namespace

void print_warning(const std::string& warning) { tell("voxflow: warning: {}\n", warning); }

void print_note(const std::string& note) { tell("voxflow: note: {}\n", note); }

std::filesystem::path required_output(const Arguments& arguments) {
  if (!arguments.has("output")) throw UsageError("the output is missing; name it with -o");
  return arguments.text("output");
}

std::vector<std::filesystem::path> positional_files(const Arguments& arguments, std::size_t least, std::size_t most,
                                                    std::string_view expected) {
  const std::vector<std::string>& words = arguments.positional();
  if (words.size() < least || words.size() > most)
    throw UsageError(fmt::format("expected {}, but got {} file(s)", expected, words.size()));
  return {words.begin(), words.end()};
}

Flag spacing_flag() { return {"spacing", "X,Y,Z", "the voxel size in mm, for files that have none"}; }

std::optional<Vec3> spacing_option(const Arguments& arguments) {
  return arguments.parsed("spacing", "three positive numbers such as 0.5,0.5,2", parse_spacing);
}

Flag coordinates_flag() {
  return {
      "coordinates", "KIND",
      "of points whose file does not state them: lps or ras (millimetres), voxel (indices from 0) or voxel1 (from 1)"};
}

std::optional<Coordinates> coordinates_option(const Arguments& arguments, const std::string& flag) {
  return arguments.parsed(flag, "one of lps, ras, voxel, voxel1", parse_coordinates);
}

}  // namespace voxflow
