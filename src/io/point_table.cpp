#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/csv.h"
#include "io/file_fault.h"
#include "io/point_formats.h"
#include "io/text.h"

namespace voxflow {
namespace {

using AxisColumns = std::array<std::size_t, 3>;

constexpr std::array<std::string_view, 4> axis_namings{"xyz", "lps", "ras", "ijk"};
constexpr std::string_view fcsv_columns_key = "columns = ";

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

std::vector<std::string_view> namings_in(const Cells& header) {
  const std::string letters = axis_letters(header);
  std::vector<std::string_view> found;
  for (const std::string_view naming : axis_namings) {
    if (std::ranges::all_of(naming, [&](char axis) { return letters.find(axis) != std::string::npos; }))
      found.push_back(naming);
  }
  return found;
}

std::vector<std::size_t> number_columns(const Cells& cells) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cell_number(cells[column])) columns.push_back(column);
  }
  return columns;
}

AxisColumns named_axes(const Cells& header) {
  const std::vector<std::string_view> namings = namings_in(header);
  if (namings.size() > 1)
    throw FileFault("has both the columns {} and {}; rename those that are not to be used", namings[0], namings[1]);
  const std::string letters = axis_letters(header);
  AxisColumns axes{};
  for (int axis = 0; axis < 3; ++axis) {
    const char letter = namings[0][axis];
    axes[axis] = letters.find(letter);
    if (letters.rfind(letter) != axes[axis]) throw FileFault("has two columns named {}; rename one", letter);
  }
  return axes;
}

AxisColumns unnamed_axes(const Table& table) {
  const Cells& first = table.rows[0].cells;
  for (const TableRow& title : table.titles) {
    // Passing over it could lose a point, or another order of the axes.
    if (title.cells.size() == first.size() || 2 * number_columns(title.cells).size() > title.cells.size()) {
      throw FileFault(
          "line {}, which starts with {}, is neither a point nor a header with x, y and z; "
          "correct it, or start it with # if it is a title",
          title.line, shown_cell(title[0]));
    }
  }
  for (const TableRow& row : table.rows) {
    if (const std::size_t count = number_columns(row.cells).size(); count > 3) {
      throw FileFault("line {} has {} numbers, from {} on; add a header that names three columns x, y and z", row.line,
                      count, shown_cell(row[0]));
    }
  }
  const std::vector<std::size_t> columns = number_columns(first);
  return {columns[0], columns[1], columns[2]};
}

/// From a line such as "# CoordinateSystem = LPS", as .fcsv files have.
std::optional<Coordinates> commented_coordinates(std::string_view text) {
  for (const std::string_view line : split(text.substr(0, 1 << 12), "\n")) {
    const std::vector<std::string_view> words = split(line, "#=,;\t \"");
    if (words.size() != 2 || lower_case(words[0]) != "coordinatesystem") continue;
    const std::string name = lower_case(words[1]);
    if (name == "ras" || name == "0") return Coordinates::Ras;
    if (name == "lps" || name == "1") return Coordinates::Lps;
    throw FileFault("its CoordinateSystem is {}, but must be LPS or RAS", shown_cell(words[1]));
  }
  return std::nullopt;
}

bool ends_in_total(const std::vector<Vec3>& points) {
  if (points.size() < 3) return false;
  return norm(std::accumulate(points.begin(), points.end() - 1, Vec3()) - points.back()) < 1e-4 * norm(points.back());
}

std::string coordinate_text(double value) { return fmt::format("{:.6f}", std::abs(value) <= 5e-7 ? 0 : value); }

Cells row_with_point(const PointList& list, std::size_t point, Cells cells, const AxisColumns& axes) {
  cells.resize(std::max(cells.size(), std::ranges::max(axes) + 1));
  for (int axis = 0; axis < 3; ++axis) cells[axes[axis]] = coordinate_text(list.points[point][axis]);
  return cells;
}

std::optional<std::size_t> column_among(const Cells& header, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const auto found = std::ranges::find(header, key, column_key);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

}  // namespace

ParsedPoints parse_point_table(std::string_view text, const Warn& warn) {
  Table table = parse_table(text, {[](const Cells& cells) { return !namings_in(cells).empty(); },
                                   [](const Cells& cells) { return number_columns(cells).size() >= 3; },
                                   "a header with x, y and z, or rows of three numbers"});
  ParsedPoints parsed{{}, commented_coordinates(text)};
  PointList& list = parsed.list;
  list.format = table.separator == ' '    ? PointFormat::Text
                : table.separator == '\t' ? PointFormat::Tsv
                                          : PointFormat::Csv;
  if (!table.header.empty() && table.header[0].starts_with(fcsv_columns_key)) {
    list.format = PointFormat::Fcsv;
    table.header[0].erase(0, fcsv_columns_key.size());
    // Slicer 5 writes two more cells than it names.
    table.header.resize(table.header.size() + 2);
  }
  list.axes = table.header.empty() ? unnamed_axes(table) : named_axes(table.header);
  if (!table.header.empty() && !parsed.stated) parsed.stated = parse_coordinates(namings_in(table.header)[0]);
  const std::vector<double> numbers = table.numbers({list.axes.begin(), list.axes.end()});
  for (std::size_t i = 0; i < numbers.size(); i += 3)
    list.points.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
  if (ends_in_total(list.points))
    warn(fmt::format("line {} is the sum of the points above it; remove it if it is a total", table.rows.back().line));
  std::size_t width = 0;
  for (TableRow& row : table.rows) width = std::max(width, list.rows.emplace_back(std::move(row.cells)).size());
  list.header = table.header;
  while (list.header.size() > width && list.header.back().empty()) list.header.pop_back();
  return parsed;
}

std::string point_table_text(const PointList& list, char separator) {
  std::string text = list.header.empty() ? "" : csv_line(list.header, separator);
  for (std::size_t point = 0; point < list.points.size(); ++point) {
    Cells cells = list.rows.empty() ? Cells{} : list.rows[point];
    cells.resize(std::max(cells.size(), list.header.size()));
    text += csv_line(row_with_point(list, point, cells, list.axes), separator);
  }
  return text;
}

std::string fcsv_text(const PointList& list) {
  const bool is_own = list.format == PointFormat::Fcsv;
  Cells header{"id", "x", "y", "z", "ow", "ox", "oy", "oz", "vis", "sel", "lock", "label", "desc", "associatedNodeID"};
  if (is_own) header = list.header;
  while (header.back().empty()) header.pop_back();
  std::string text =
      fmt::format("# Markups fiducial file version = 4.11\n# CoordinateSystem = {}\n# {}{}",
                  list.coordinates == Coordinates::Ras ? "RAS" : "LPS", fcsv_columns_key, csv_line(header));
  const PointCaptions captions(list);
  for (std::size_t point = 0; point < list.points.size(); ++point) {
    Cells cells = is_own ? list.rows[point]
                         : Cells{std::to_string(point + 1),
                                 "",
                                 "",
                                 "",
                                 "0",
                                 "0",
                                 "0",
                                 "1",
                                 "1",
                                 "1",
                                 "0",
                                 point_cell(list, point, captions.label),
                                 point_cell(list, point, captions.description)};
    cells.resize(std::max(cells.size(), header.size()));
    text += csv_line(row_with_point(list, point, cells, is_own ? list.axes : AxisColumns{1, 2, 3}));
  }
  return text;
}

void rename_axes(PointList& list, Coordinates coordinates) {
  if (std::exchange(list.coordinates, coordinates) == coordinates || list.header.empty()) return;
  const bool names_directions =
      std::string_view("lr").find(axis_letter(list.header[list.axes[0]])) != std::string_view::npos;
  const std::string_view letters = names_directions && !counts_voxels(coordinates) ? name_of(coordinates) : "xyz";
  for (int axis = 0; axis < 3; ++axis) list.header[list.axes[axis]] = letters.substr(axis, 1);
}

PointCaptions::PointCaptions(const PointList& list)
    : label(column_among(list.header, {"label", "name"})),
      description(column_among(list.header, {"description", "desc"})) {}

std::string point_cell(const PointList& list, std::size_t point, std::optional<std::size_t> column) {
  return column && point < list.rows.size() && *column < list.rows[point].size() ? list.rows[point][*column] : "";
}

}  // namespace voxflow
