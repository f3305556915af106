// Writes point lists as CSV, plain text and .fcsv.

#include <fmt/core.h>

#include <algorithm>

#include "core/text/csv.h"
#include "io/points/point_formats.h"

namespace voxflow {
namespace {

std::string coordinate_text(double value) { return fmt::format("{:.6f}", std::abs(value) <= 5e-7 ? 0 : value); }

/// At least as wide as the header. The cells of an unplaced point stay as they are.
Cells row_with_point(const PointList& list, std::size_t point) {
  Cells cells = list.rows.empty() ? Cells{} : list.rows[point];
  cells.resize(std::max({cells.size(), list.header.size(), std::ranges::max(list.axes) + 1}));
  if (!is_placed(list.points[point])) return cells;
  for (int axis = 0; axis < std::ssize(list.axes); ++axis)
    cells[list.axes[axis]] = coordinate_text(list.points[point][axis]);
  return cells;
}

/// With the empty rows in their places, as they may stand for missing points.
template <typename Line>
std::string point_lines(const PointList& list, const Line& line_of) {
  const Cells empty(std::max(list.header.size(), std::ranges::max(list.axes) + 1));
  std::string text;
  auto gap = list.empty_rows.begin();
  for (std::size_t point = 0; point <= list.points.size(); ++point) {
    for (; gap != list.empty_rows.end() && gap->points_above == point; ++gap) text += line_of(empty);
    if (point < list.points.size()) text += line_of(row_with_point(list, point));
  }
  return text;
}

PointList with_defined_column(PointList list) {
  if (!list.has_unplaced() || SlicerColumns(list).defined) return list;
  for (std::size_t point = 0; point < list.points.size(); ++point) {
    list.rows[point].resize(list.header.size());
    list.rows[point].emplace_back(is_placed(list.points[point]) ? "1" : "0");
  }
  list.header.emplace_back("defined");
  return list;
}

PointList with_fcsv_columns(const PointList& list) {
  PointList fcsv{list.points, list.coordinates, PointFormat::Fcsv, fcsv_named_columns, {}, {1, 2, 3}};
  const SlicerColumns columns(list);
  const bool needs_status = list.has_unplaced();
  for (std::size_t point = 0; point < list.points.size(); ++point) {
    Cells cells{std::to_string(point + 1), "0", "0", "0", "0", "0", "0", "1", "1", "1", "0"};
    cells.insert(cells.end(),
                 {point_cell(list, point, columns.label), point_cell(list, point, columns.description), ""});
    if (needs_status) cells.insert(cells.end(), {is_placed(list.points[point]) ? "2" : "0", "0"});
    fcsv.rows.push_back(std::move(cells));
  }
  return fcsv;
}

}  // namespace

std::string point_table_text(const PointList& list, char separator) {
  const PointList table = with_defined_column(list);
  const auto line_of = [&](const Cells& cells) { return csv_line(cells, separator); };
  return (table.header.empty() ? "" : line_of(table.header)) + point_lines(table, line_of);
}

std::string napari_text(const PointList& list) {
  PointList table{list.points, list.coordinates, PointFormat::Csv, {"index"}, {}, {}};
  for (std::size_t axis = 0; axis < list.axes.size(); ++axis) {
    table.header.push_back(fmt::format("axis-{}", axis));
    table.axes.push_back(list.axes.size() - axis);
  }
  const std::optional<std::size_t> label = SlicerColumns(list).label;
  std::vector<std::size_t> properties;
  for (std::size_t column = 0; column < std::max(list.header.size(), label ? *label + 1 : 0); ++column) {
    const std::string name = column >= list.header.size() ? "" : list.header[column];
    if (std::ranges::count(list.axes, column) > 0 || name == "index" || (name.empty() && column != label)) continue;
    properties.push_back(column);
    table.header.push_back(name.empty() ? "label" : name);
  }
  for (std::size_t point = 0; point < list.points.size(); ++point) {
    Cells& cells = table.rows.emplace_back(Cells{std::to_string(point)});
    cells.resize(1 + list.axes.size());
    for (const std::size_t column : properties) cells.push_back(point_cell(list, point, column));
  }
  return point_table_text(table, ',');
}

// Slicer opens these files, and would show the apostrophe that guards a label against spreadsheets.
std::string fcsv_text(const PointList& list) {
  PointList fcsv = list.format == PointFormat::Fcsv ? list : with_fcsv_columns(list);
  if (SlicerColumns(fcsv).status == fcsv_named_columns.size()) fcsv.header.resize(fcsv_named_columns.size());
  while (fcsv.header.back().empty()) fcsv.header.pop_back();
  const std::string head =
      fmt::format("# Markups fiducial file version = 4.11\n# CoordinateSystem = {}\n# {}{}",
                  list.coordinates == Coordinates::Ras ? "RAS" : "LPS", fcsv_columns_key, unguarded_line(fcsv.header));
  return head + point_lines(fcsv, [](const Cells& cells) { return unguarded_line(cells); });
}

}  // namespace voxflow
