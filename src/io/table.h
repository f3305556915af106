#pragma once
// Tables as people and spreadsheets save them. `csv_line` in core/csv.h writes them.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace voxflow {

using Cells = std::vector<std::string>;

struct TableRow {
  int line = 0;  ///< Where it starts in the file, from 1.
  Cells cells;   ///< Without the blanks around them, and without empty ones at the end.

  /// Empty past the last cell.
  const std::string& operator[](std::size_t column) const;
};

/// Its functions throw a FileFault that names the line.
struct Table {
  char separator = ',';
  std::vector<TableRow> titles;  ///< What stands above the header, but for comments.
  Cells header;                  ///< Empty if there is none.
  std::vector<TableRow> rows;    ///< Without empty rows and comments.

  /// Refuses a row with more cells than the header.
  void check_width(const TableRow& row) const;
  /// These columns of every row, row by row. Together they show whether a comma is a decimal mark.
  std::vector<double> numbers(const std::vector<std::size_t>& columns) const;
};

/// How a caller knows its table among title lines. The separator is the one with which that happens first.
struct TableStart {
  std::function<bool(const Cells&)> is_header;
  std::function<bool(const Cells&)> is_first_row;  ///< Of a table without a header; may be empty.
  std::string expected;                            ///< For the message, such as "a header with name and age".
};

/// Cells may be quoted, and separated by commas, semicolons, tabs or spaces. Throws a FileFault.
Table parse_table(std::string_view text, const TableStart& start);

/// The content of a text file of up to 256 MiB, without a byte-order mark and with \n at the end of each line.
/// Throws a FileFault.
std::string read_text_lines(const std::filesystem::path& file);

/// The number in a cell, with a point or a comma as its decimal mark.
std::optional<double> cell_number(std::string cell);

/// Whether the mark in a number such as 1,250 may as well separate thousands.
bool may_be_grouped(std::string_view cell);

/// A column's name in lower case, with underscores for its spaces and dashes.
std::string column_key(std::string_view name);

/// A cell as a message shows it: in quotes, short, and on one line.
std::string shown_cell(std::string_view cell);

}  // namespace voxflow
