#pragma once
// Tables as people and spreadsheets save them. `csv_line` in core/text/csv.h writes them.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/text/table_rows.h"

namespace voxflow {

/// Its functions throw a FileFault that names the line.
struct Table {
  char separator = ',';
  std::vector<TableRow> titles;    ///< What stands above the header or the first row, but for comments.
  Cells header;                    ///< Empty if there is none.
  std::vector<TableRow> rows;      ///< Without empty rows and comments.
  std::vector<int> empty_lines{};  ///< Below the header, those such as ",,".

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
  /// Whether a line such as "#apex 1 2 3" may be a row as well as a comment, and so is refused. If this is empty, that
  /// holds for three or more cells, up to as many as the header has.
  std::function<bool(const Cells&)> may_be_row{};
};

/// From the weakest sign of a table to the strongest.
enum class StartKind { None, HeaderInComment, Row, Header };

/// Looks at the first lines alone.
StartKind kind_of_start(std::string_view text, const TableStart& start);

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
