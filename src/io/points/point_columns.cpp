#include "io/points/point_columns.h"

#include <algorithm>
#include <utility>

#include "io/files/file_fault.h"

namespace voxflow {
namespace {

constexpr std::array<std::string_view, 4> axis_namings{"xyz", "lps", "ras", "ijk"};

/// The letter of a column such as "X", "x_mm" or "x (mm)"; 0 for any other.
char axis_letter(const std::string& name) {
  std::string key = column_key(name);
  std::erase_if(key, [](char letter) { return std::string_view("_()[]/").find(letter) != std::string_view::npos; });
  return key.size() == 1 || (key.size() == 3 && key.ends_with("mm")) ? key[0] : '\0';
}

std::string axis_letters(const Cells& header) {
  std::string letters;
  for (const std::string& name : header) letters += axis_letter(name);
  return letters;
}

std::optional<std::size_t> column_among(const Cells& header, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const auto found = std::ranges::find(header, key, column_key);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string_view> axis_namings_in(const Cells& header, std::size_t rank) {
  const std::string letters = axis_letters(header);
  std::vector<std::string_view> found;
  for (const std::string_view naming : axis_namings) {
    if (std::ranges::all_of(naming.substr(0, rank), [&](char axis) { return letters.find(axis) != std::string::npos; }))
      found.push_back(naming);
  }
  return found;
}

AxisColumns napari_axes(const Cells& header) {
  constexpr std::size_t enough_to_refuse = 4;
  AxisColumns axes;
  while (axes.size() < enough_to_refuse) {
    const std::optional<std::size_t> column = column_among(header, {fmt::format("axis_{}", axes.size())});
    if (!column) break;
    axes.insert(axes.begin(), *column);
  }
  return axes.size() > 1 ? axes : AxisColumns();
}

AxisColumns named_axes(const Cells& header, std::size_t rank) {
  const std::vector<std::string_view> namings = axis_namings_in(header, rank);
  if (namings.size() > 1) {
    throw FileFault("has both the columns {} and {}; rename those that are not to be used", namings[0].substr(0, rank),
                    namings[1].substr(0, rank));
  }
  const std::string letters = axis_letters(header);
  AxisColumns axes(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const char letter = namings[0][axis];
    axes[axis] = letters.find(letter);
    if (letters.rfind(letter) != axes[axis]) throw FileFault("has two columns named {}; rename one", letter);
  }
  return axes;
}

void rename_axes(PointList& list, Coordinates coordinates) {
  if (std::exchange(list.coordinates, coordinates) == coordinates || list.header.empty()) return;
  const bool names_directions =
      std::string_view("lr").find(axis_letter(list.header[list.axes[0]])) != std::string_view::npos;
  const std::string_view letters = names_directions && !counts_voxels(coordinates) ? name_of(coordinates) : "xyz";
  for (std::size_t axis = 0; axis < list.axes.size(); ++axis) list.header[list.axes[axis]] = letters[axis];
}

SlicerColumns::SlicerColumns(const PointList& list)
    : label(column_among(list.header, {"label", "name"})),
      description(column_among(list.header, {"description", "desc"})),
      defined(column_among(list.header, {"defined"})),
      status(column_among(list.header, {"positionstatus"})) {
  std::size_t spare = 0;
  while (std::ranges::count(list.axes, spare) > 0) ++spare;
  // Whatever its name, a column in front of the coordinates names the point; without a header, one behind them does
  // too.
  const bool is_filled = std::ranges::any_of(list.rows, [&](const Cells& row) { return spare < row.size(); });
  if (!label && is_filled && !has(spare) && (spare == 0 || list.header.empty())) label = spare;
}

std::string point_cell(const PointList& list, std::size_t point, std::optional<std::size_t> column) {
  return column && point < list.rows.size() && *column < list.rows[point].size() ? list.rows[point][*column] : "";
}

}  // namespace voxflow
