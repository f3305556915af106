#pragma once

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/geometry/grid.h"
#include "core/landmarks.h"
#include "io/files/output_file.h"
#include "io/text/table.h"

namespace voxflow {

/// What the three numbers of a point mean.
enum class Coordinates {
  Lps,
  Ras,
  Index,   ///< Indices into an image as it is stored, from 0.
  Voxel1,  ///< Likewise from 1, as in MATLAB.
};

inline constexpr std::array<std::string_view, 4> coordinates_names{"lps", "ras", "voxel", "voxel1"};

std::optional<Coordinates> parse_coordinates(std::string_view name);
inline std::string_view name_of(Coordinates coordinates) { return coordinates_names[static_cast<int>(coordinates)]; }
inline bool counts_voxels(Coordinates coordinates) { return coordinates >= Coordinates::Index; }

enum class PointFormat { Csv, Tsv, Text, Elastix, Fcsv, Markups, Napari };

inline constexpr std::array<std::string_view, 7> point_format_names{"csv",  "tsv",      "text",  "elastix",
                                                                    "fcsv", "mrk.json", "napari"};

std::optional<PointFormat> parse_point_format(std::string_view name);

/// A row of empty cells. Spreadsheets leave them between rows, but pandas writes one for a missing point.
struct EmptyRow {
  int line = 0;
  std::size_t points_above = 0;
};

/// Points, and all else that their file held. To move them, replace `points` by as many others.
struct PointList {
  std::vector<Vec3> points;                    ///< In LPS millimetres, whatever the file has. Some may be unplaced.
  Coordinates coordinates = Coordinates::Lps;  ///< Of the file.
  PointFormat format = PointFormat::Text;

  Cells header{};                          ///< May be empty.
  std::vector<Cells> rows{};               ///< One for each point, or none.
  std::vector<std::size_t> axes{0, 1, 2};  ///< The columns with the coordinates; a single slice may have two.
  std::string markups{};                   ///< The text of a .mrk.json file.
  std::vector<EmptyRow> empty_rows{};
  std::filesystem::path file{};

  bool has_unplaced() const { return !std::ranges::all_of(points, is_placed); }
};

struct PointReading {
  std::optional<Coordinates> coordinates{};  ///< For a file that does not state them; it must not contradict one.
  std::optional<Grid> grid{};                ///< Of the image that voxel indices refer to.
  std::string grid_setting{};                ///< With which the user names that image, for the message.
  std::optional<Grid> slice{};               ///< Without that image, the plane of points that have two coordinates.
};

struct PointWriting {
  std::optional<Coordinates> coordinates{};  ///< By default the list's, or LPS if the format cannot hold those.
  std::optional<Grid> grid{};
  std::string grid_setting{};
  std::optional<PointFormat> format{};  ///< By default from the name, or else the list's.
};

// Each throws a DataError that names the file, or a UsageError if the coordinates or a grid are lacking.

/// Knows the format from the content. Of transformix's output it takes the output points.
PointList read_point_list(const std::filesystem::path& path, const PointReading& reading, const Warn& warn);

/// Stages `path` in `outputs`, and returns the coordinates that it wrote. Warns of columns that the format cannot hold,
/// and refuses one that would change a label or lose the place of an unplaced point.
Coordinates write_point_list(Outputs& outputs, const std::filesystem::path& path, const PointList& list,
                             const PointWriting& writing, const Warn& warn);

}  // namespace voxflow
