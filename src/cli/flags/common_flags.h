#pragma once

#include <fmt/core.h>

#include <filesystem>

#include "cli/flags/flags.h"
#include "core/geometry/geometry.h"
#include "io/points/point_list.h"
#include "os/standard_streams.h"

namespace voxflow {

/// All that is no result goes to stderr through this.
template <typename... Values>
void tell(fmt::format_string<Values...> text, Values&&... values) {
  write_to_stderr(fmt::format(text, std::forward<Values>(values)...));
}

void print_warning(const std::string& warning);
/// For what is worth knowing, but casts no doubt on the result.
void print_note(const std::string& note);

/// The value of -o; a UsageError without it.
std::filesystem::path required_output(const Arguments& arguments);

/// The words that belong to no flag. Throws a UsageError that says what is `expected` if there are too few or too many.
std::vector<std::filesystem::path> positional_files(const Arguments& arguments, std::size_t least, std::size_t most,
                                                    std::string_view expected);

Flag spacing_flag();
std::optional<Vec3> spacing_option(const Arguments& arguments);

/// --coordinates, for every command that reads points.
Flag coordinates_flag();
std::optional<Coordinates> coordinates_option(const Arguments& arguments, const std::string& flag = "coordinates");

}  // namespace voxflow
