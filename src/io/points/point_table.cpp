// Reads point lists from CSV, plain text and .fcsv.

#include <algorithm>
#include <numeric>

#include "core/text/csv.h"
#include "io/files/file_fault.h"
#include "io/points/point_formats.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

/// What pandas writes above its index and columns without names.
bool is_pandas_header(const Cells& cells, std::size_t rank) {
  return cells == (rank == 3 ? Cells{"", "0", "1", "2"} : Cells{"", "0", "1"});
}

std::vector<std::size_t> number_columns(const Cells& cells) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cell_number(cells[column])) columns.push_back(column);
  }
  return columns;
}

/// As in "#1.5 2 3".
bool is_point_commented_out(const Cells& cells, std::size_t rank) {
  return cells[0].starts_with('#') && cell_number(cells[0].substr(1)) && number_columns(cells).size() == rank - 1;
}

/// A spreadsheet's errors, such as #N/A, stand in place of numbers.
bool comment_may_be_point(const Cells& cells, std::size_t rank) {
  const auto is_value = [](const std::string& cell) { return cell_number(cell) || cell.starts_with('#'); };
  return std::count_if(cells.begin() + 1, cells.end(), is_value) >= 2 && !is_point_commented_out(cells, rank);
}

/// What people and programs write in place of a number.
bool says_no_value(const std::string& cell) {
  static const Cells marks{"-", "?", "na", "n/a", "nan", "inf", "-inf", "none", "null", "missing", "unknown", "error"};
  return cell.starts_with('#') || std::ranges::count(marks, lowered(cell)) > 0;
}

/// As in "Patient,12,Visit,3": words and counts, of which a word comes first.
bool reads_as_words(const TableRow& title, const AxisColumns& axes) {
  const auto is_word = [](const std::string& cell) {
    return cell.size() > 1 && cell.find_first_of("0123456789") == std::string::npos && !says_no_value(cell);
  };
  return is_word(title[0]) && std::ranges::all_of(axes, [&](std::size_t axis) {
           const std::string& cell = title[axis];
           return is_word(cell) || cell.find_first_not_of("0123456789") == std::string::npos;
         });
}

/// For a title above a header: it has three numbers side by side, or two values under the axes.
bool title_may_be_point(const TableRow& title, const Cells& header, const AxisColumns& axes) {
  int in_a_row = 0;
  for (const std::string& cell : title.cells) {
    for (const std::string_view word : split_nonblank(cell, ",;\t ")) {
      in_a_row = to_number(word) ? in_a_row + 1 : 0;
      if (in_a_row == 3) return true;
    }
  }
  const auto is_value = [&](std::size_t axis) { return cell_number(title[axis]) || says_no_value(title[axis]); };
  if (std::ranges::count_if(axes, is_value) < 2) return false;
  const bool has_gap = std::ranges::any_of(axes, [&](std::size_t axis) { return title[axis].empty(); });
  return has_gap || (title.cells.size() <= header.size() && !reads_as_words(title, axes));
}

/// Without a header, nothing tells a title from a damaged point, or from names that give the axes another order.
void require_no_point_in_titles(const Table& table, const AxisColumns& axes) {
  for (const TableRow& title : table.titles) {
    const bool is_excel_hint = title.line == 1 && title[0].starts_with("sep=");
    if (is_excel_hint || (!table.header.empty() && !title_may_be_point(title, table.header, axes))) continue;
    throw FileFault("line {}, which starts with {}, {}; correct it, or start it with # and a space if it is a title",
                    title.line, shown_cell(title[0]),
                    table.header.empty() ? "is neither a point nor a header with x, y and z"
                                         : "may be a point, but stands above the header");
  }
}

AxisColumns unnamed_axes(const Table& table, std::size_t rank) {
  const TableRow& first = table.rows[0];
  AxisColumns columns = number_columns(first.cells);
  columns.resize(rank);
  if (first[columns[0]] == "0" && first[columns[1]] == "1" && (rank == 2 || first[columns[2]] == "2")) {
    throw FileFault("line {}: {} may be a point, or the header that pandas writes; change it to {}", first.line,
                    rank == 3 ? "0, 1, 2" : "0, 1", rank == 3 ? "0.0, 1.0, 2.0 or to x, y, z" : "0.0, 1.0 or to x, y");
  }
  return columns;
}

AxisColumns axes_of(const Table& table, std::size_t rank) {
  if (is_pandas_header(table.header, rank)) return rank == 3 ? AxisColumns{1, 2, 3} : AxisColumns{1, 2};
  if (table.header.empty()) return unnamed_axes(table, rank);
  if (!axis_namings_in(table.header, rank).empty()) return named_axes(table.header, rank);
  AxisColumns axes = napari_axes(table.header);
  if (axes.size() > 3) {
    throw FileFault(
        "has more than three of napari's axes, and does not say which are time or channels; name the columns of space "
        "z, y and x");
  }
  return axes;
}

void require_no_further_numbers(const TableRow& row, std::size_t rank) {
  if (const std::size_t count = number_columns(row.cells).size(); count > rank) {
    throw FileFault("line {} has {} numbers, from {} on; add a header that names three columns x, y and z", row.line,
                    count, shown_cell(row[0]));
  }
}

/// Among the rows, "#1 2 3" is a comment only if a coordinate comes first. Else it is a damaged point named #1.
void drop_points_commented_out(Table& table, const AxisColumns& axes) {
  if (std::ranges::count(axes, 0) == 0) return;
  for (std::vector<TableRow>* rows : {&table.titles, &table.rows})
    std::erase_if(*rows,
                  [&](const TableRow& row) { return row.has_hash && is_point_commented_out(row.cells, axes.size()); });
}

/// From a line such as "# CoordinateSystem = LPS", as .fcsv files have.
std::optional<Coordinates> commented_coordinates(std::string_view text) {
  for (const std::string_view line : split_nonblank(text.substr(0, 1 << 12), "\n")) {
    const std::vector<std::string_view> words = split_nonblank(line, "#=,;\t \"");
    if (words.size() != 2 || lowered(std::string(words[0])) != "coordinatesystem") continue;
    const std::string name = lowered(std::string(words[1]));
    if (name == "ras" || name == "0") return Coordinates::Ras;
    if (name == "lps" || name == "1") return Coordinates::Lps;
    throw FileFault("its CoordinateSystem is {}, but must be LPS or RAS", shown_cell(words[1]));
  }
  return std::nullopt;
}

/// Takes the mark of an .fcsv file off the header, and makes room for the cells that Slicer does not name.
PointFormat settle_format(Table& table) {
  Cells& header = table.header;
  if (header.empty() || !header[0].starts_with(fcsv_columns_key))
    return table.separator == ' ' ? PointFormat::Text : table.separator == '\t' ? PointFormat::Tsv : PointFormat::Csv;
  header[0].erase(0, fcsv_columns_key.size());
  const bool is_slicers = header.size() == fcsv_named_columns.size();
  for (const std::string& name : fcsv_unnamed_columns) header.push_back(is_slicers ? name : "");
  return PointFormat::Fcsv;
}

/// Whether the cell is one of `placed` rather than of `unplaced`.
bool says_placed(const TableRow& row, const Cells& header, std::size_t column, const Cells& placed,
                 const Cells& unplaced) {
  const std::optional<double> number = cell_number(row[column]);
  const std::string word = number ? fmt::format("{:g}", *number) : lowered(row[column]);
  if (std::ranges::count(placed, word) > 0) return true;
  if (std::ranges::count(unplaced, word) > 0) return false;
  throw FileFault("line {}: column {} is {}, but must be {} for a point that was placed, or else {}", row.line,
                  shown_cell(header[column]), shown_cell(row[column]), placed[0], unplaced[0]);
}

bool is_row_placed(const TableRow& row, const Cells& header, const SlicerColumns& columns) {
  if (columns.defined && !says_placed(row, header, *columns.defined, {"1", "true"}, {"0", "false"})) return false;
  // Slicer 4 wrote no status.
  return !columns.status || says_placed(row, header, *columns.status, {"2", "defined", ""},
                                        {"0", "1", "3", "undefined", "preview", "missing"});
}

/// The coordinates of a point that was never placed may be anything.
std::vector<Vec3> points_in_rows(const Table& table, const PointList& list) {
  const SlicerColumns columns(list);
  Table placed{table.separator, {}, table.header, {}};
  std::vector<std::size_t> places;
  for (const TableRow& row : table.rows) {
    table.check_width(row);
    if (table.header.empty()) require_no_further_numbers(row, list.axes.size());
    if (!is_row_placed(row, table.header, columns)) continue;
    placed.rows.push_back({row.line, row.cells});
    places.push_back(&row - table.rows.data());
  }
  const std::vector<double> numbers = placed.numbers(list.axes);
  std::vector<Vec3> points(table.rows.size(), unplaced_point);
  const std::size_t rank = list.axes.size();
  for (std::size_t i = 0; i < places.size(); ++i)
    points[places[i]] = {numbers[rank * i], numbers[rank * i + 1], rank == 3 ? numbers[rank * i + 2] : 0};
  return points;
}

/// The last corner of a square may be such a sum too, so the numbers alone decide nothing.
void doubt_total(const std::vector<Vec3>& points, const TableRow& last, const Warn& warn) {
  const Vec3 sum = std::accumulate(points.begin(), points.end() - 1, Vec3());
  if (points.size() < 3 || !(norm(sum - points.back()) < 1e-4 * norm(sum))) return;
  const std::string doubt = fmt::format("line {} is the sum of the points above it", last.line);
  for (const std::string& cell : last.cells) {
    if (lowered(cell).find("total") != std::string::npos || lowered(cell) == "sum")
      throw FileFault("{}, and is named {}; remove it, or rename it if it is a point", doubt, shown_cell(cell));
  }
  warn(doubt + "; it counts as a point, so remove it if it is a total");
}

TableStart start_of_points(std::size_t rank) {
  const auto is_header = [=](const Cells& cells) {
    const std::size_t napari = std::min<std::size_t>(napari_axes(cells).size(), 3);
    return !axis_namings_in(cells, rank).empty() || is_pandas_header(cells, rank) || napari == rank;
  };
  const auto is_row = [=](const Cells& cells) {
    const std::vector<std::size_t> columns = number_columns(cells);
    // Side by side, since commas would split "1,5 2,5" into two numbers and a text.
    return rank == 3 ? columns.size() >= 3 : columns.size() == 2 && columns[1] == columns[0] + 1;
  };
  return {is_header, is_row, "a header with x, y and z, or rows of three numbers",
          [=](const Cells& cells) { return comment_may_be_point(cells, rank); }};
}

/// How many coordinates a point has. A header outweighs the rows, whose third number may be an id; a comment does not.
std::size_t rank_of_points(std::string_view text) {
  const StartKind of_three = kind_of_start(text, start_of_points(3));
  if (of_three == StartKind::Header || of_three == StartKind::HeaderInComment) return 3;
  return kind_of_start(text, start_of_points(2)) > of_three ? 2 : 3;
}

Cells texts_as_meant(Cells texts, std::size_t width, PointFormat format) {
  texts.resize(std::min(texts.size(), width));
  while (!texts.empty() && texts.back().empty()) texts.pop_back();
  if (format != PointFormat::Fcsv) std::ranges::transform(texts, texts.begin(), without_formula_guard);
  return texts;
}

}  // namespace

ParsedPoints parse_point_table(std::string_view text, const Warn& warn) {
  const std::size_t rank = rank_of_points(text);
  Table table = parse_table(text, start_of_points(rank));
  ParsedPoints parsed{{}, commented_coordinates(text)};
  PointList& list = parsed.list;
  list.format = settle_format(table);
  list.axes = axes_of(table, rank);
  drop_points_commented_out(table, list.axes);
  require_no_point_in_titles(table, list.axes);
  const std::vector<std::string_view> namings = axis_namings_in(table.header, rank);
  if (!namings.empty() && !parsed.stated) parsed.stated = parse_coordinates(namings[0]);
  if (list.axes == napari_axes(table.header)) parsed.stated = Coordinates::Index;
  list.header = texts_as_meant(table.header, table.header.size(), list.format);
  list.points = points_in_rows(table, list);
  if (!list.points.empty()) doubt_total(list.points, table.rows.back(), warn);
  for (const int line : table.empty_lines) {
    const auto below = std::ranges::lower_bound(table.rows, line, {}, &TableRow::line);
    list.empty_rows.push_back({line, static_cast<std::size_t>(below - table.rows.begin())});
  }
  std::size_t width = 0;
  for (const TableRow& row : table.rows) {
    list.rows.push_back(texts_as_meant(row.texts, std::max(row.cells.size(), table.header.size()), list.format));
    width = std::max(width, list.rows.back().size());
  }
  // The columns that an .fcsv file does not name stay only if they are filled.
  if (list.format == PointFormat::Fcsv)
    list.header.resize(std::max(width, table.header.size() - fcsv_unnamed_columns.size()));
  return parsed;
}

}  // namespace voxflow
