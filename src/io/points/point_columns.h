#pragma once
// What the columns of a point table mean, by their names.

#include "io/points/point_list.h"

namespace voxflow {

using AxisColumns = std::vector<std::size_t>;

/// Starts the header of an .fcsv file, after the #.
inline constexpr std::string_view fcsv_columns_key = "columns = ";
/// The columns that 3D Slicer names in that header, and then two that it writes without a name.
inline const Cells fcsv_named_columns{"id", "x",   "y",   "z",    "ow",    "ox",   "oy",
                                      "oz", "vis", "sel", "lock", "label", "desc", "associatedNodeID"};
inline const Cells fcsv_unnamed_columns{"positionStatus", "autoCreated"};

/// Those of xyz, lps, ras and ijk whose first `rank` letters all name a column.
std::vector<std::string_view> axis_namings_in(const Cells& header, std::size_t rank);

/// The columns axis-0, axis-1 and so on that napari writes, the last first. Empty if there are fewer than two.
AxisColumns napari_axes(const Cells& header);

/// For a header with some naming. Throws a FileFault if it leaves a choice.
AxisColumns named_axes(const Cells& header, std::size_t rank);

/// Names the list's columns after these coordinates, and sets them.
void rename_axes(PointList& list, Coordinates coordinates);

/// The columns that 3D Slicer has a place for.
struct SlicerColumns {
  explicit SlicerColumns(const PointList& list);

  bool has(std::size_t column) const {
    return column == label || column == description || column == defined || column == status;
  }

  std::optional<std::size_t> label;
  std::optional<std::size_t> description;
  std::optional<std::size_t> defined;  ///< In Slicer's tables, 0 for a point that was never placed.
  std::optional<std::size_t> status;   ///< In its .fcsv files, 2 for a point that was placed.
};

/// Empty without a column.
std::string point_cell(const PointList& list, std::size_t point, std::optional<std::size_t> column);

}  // namespace voxflow
