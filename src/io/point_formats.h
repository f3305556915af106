#pragma once
// The formats behind point_list.h. Points here are in the file's coordinates, and parsers throw a FileFault.

#include "io/point_list.h"

namespace voxflow {

struct ParsedPoints {
  PointList list;
  std::optional<Coordinates> stated{};
};

/// CSV, plain text and .fcsv.
ParsedPoints parse_point_table(std::string_view text, const Warn& warn);
/// Nothing unless the text is elastix's input or transformix's output.
std::optional<ParsedPoints> parse_elastix_points(std::string_view text);
ParsedPoints parse_markups(std::string_view text, const Warn& warn);

std::string point_table_text(const PointList& list, char separator);
std::string fcsv_text(const PointList& list);
std::string elastix_points_text(const PointList& list);
std::string markups_text(const PointList& list);

/// Names the list's columns after these coordinates, and sets them.
void rename_axes(PointList& list, Coordinates coordinates);

/// The columns that 3D Slicer has a place for.
struct PointCaptions {
  explicit PointCaptions(const PointList& list);

  std::optional<std::size_t> label;
  std::optional<std::size_t> description;
};

/// Empty without a column.
std::string point_cell(const PointList& list, std::size_t point, std::optional<std::size_t> column);

}  // namespace voxflow
