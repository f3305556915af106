#pragma once
// The formats behind point_list.h. Points here are in the file's coordinates, and parsers throw a FileFault.

#include "io/points/point_columns.h"

namespace voxflow {

struct ParsedPoints {
  PointList list;
  std::optional<Coordinates> stated{};
};

/// CSV, plain text and .fcsv.
ParsedPoints parse_point_table(std::string_view text, const Warn& warn);
/// Nothing unless the text is elastix's input or transformix's output.
std::optional<ParsedPoints> parse_elastix_points(std::string_view text);
ParsedPoints parse_markups(std::string_view text);

std::string point_table_text(const PointList& list, char separator);
/// Of voxel indices.
std::string napari_text(const PointList& list);
std::string fcsv_text(const PointList& list);
std::string elastix_points_text(const PointList& list);
/// Throws a FileFault if a label is not UTF-8.
std::string markups_text(const PointList& list);

}  // namespace voxflow
