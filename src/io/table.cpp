#include "io/table.h"

#include <csv.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <utility>

#include "io/bytes.h"
#include "io/file_fault.h"
#include "io/text.h"

namespace voxflow {
namespace {

constexpr int most_title_lines = 100;

/// What libcsv has made of a text so far.
struct SplitRows {
  char separator;
  std::vector<TableRow> rows{};
  TableRow open{};
  bool is_between_rows = true;
  bool has_stray_quote = false;
};

void take_cell(void* text, std::size_t size, void* target) {
  SplitRows& split = *static_cast<SplitRows*>(target);
  if (text == nullptr && split.separator == ' ') return;
  split.open.cells.emplace_back(trimmed({static_cast<const char*>(text), size}));
}

void take_row(int /*terminator*/, void* target) {
  SplitRows& split = *static_cast<SplitRows*>(target);
  Cells& cells = split.open.cells;
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (!cells.empty()) split.rows.push_back(std::move(split.open));
  split.open = {};
  split.is_between_rows = true;
}

SplitRows split_rows(std::string_view text, char separator, int most_lines) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> cleanup(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, 1 << 16);
  SplitRows split{separator};
  int number = 0;
  while (!text.empty() && number < most_lines) {
    std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line += '\n';
    ++number;
    if (separator == ' ') std::ranges::replace(line, '\t', ' ');
    // A lone quote is harmless within a line, but across lines it would swallow rows.
    csv_set_opts(&parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | (split.is_between_rows ? 0 : CSV_STRICT));
    if (std::exchange(split.is_between_rows, false)) split.open.line = number;
    if (csv_parse(&parser, line.data(), line.size(), take_cell, take_row, &split) != line.size()) break;
  }
  split.has_stray_quote = !split.is_between_rows;
  return split;
}

bool starts_with_hash(const TableRow& row) { return row[0].starts_with('#'); }

/// NumPy and 3D Slicer write their header as a comment.
Cells uncommented(Cells cells) {
  if (!cells[0].starts_with('#')) return cells;
  cells[0] = std::string(trimmed(std::string_view(cells[0]).substr(1)));
  if (cells[0].empty() && cells.size() > 1) cells.erase(cells.begin());
  return cells;
}

struct FoundStart {
  char separator;
  int line;
  bool is_header;
};

std::optional<FoundStart> find_start(std::string_view text, char separator, const TableStart& start) {
  const std::vector<TableRow> rows = split_rows(text, separator, most_title_lines).rows;
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const Cells names = uncommented(row->cells);
    if (start.is_header(names)) {
      // A title may mention the columns too, among other words.
      const auto next = std::find_if_not(row + 1, rows.end(), starts_with_hash);
      const bool fits = separator != ' ' || next == rows.end() || next->cells.size() >= names.size() ||
                        (!starts_with_hash(*row) && next->cells.size() > 2);
      if (fits) return FoundStart{separator, row->line, true};
    } else if (start.is_first_row && !starts_with_hash(*row) && start.is_first_row(row->cells)) {
      return FoundStart{separator, row->line, false};
    }
  }
  return std::nullopt;
}

/// Where a number stands, for a message.
struct NumberCell {
  int line = 0;
  std::string text;
};

/// What the numbers of a table show of their notation.
struct Notation {
  std::optional<NumberCell> with_point;
  std::optional<NumberCell> with_comma;
  bool has_whole_number = false;
  bool has_clear_decimal = false;

  void add(int line, const std::string& cell) {
    const std::size_t mark = cell.find_first_of(".,");
    if (mark == std::string::npos) {
      has_whole_number = true;
      return;
    }
    has_clear_decimal = has_clear_decimal || !may_be_grouped(cell);
    std::optional<NumberCell>& example = cell[mark] == '.' ? with_point : with_comma;
    if (!example) example = NumberCell{line, cell};
  }

  void require_one_reading(char separator) const {
    if (with_point && with_comma) {
      throw FileFault("line {} has {} but line {} has {}; use one decimal mark, and no thousands separator",
                      with_point->line, shown_cell(with_point->text), with_comma->line, shown_cell(with_comma->text));
    }
    // Three places in every number are a fixed format; beside 17, though, 1,250 may well be a whole number.
    const std::optional<NumberCell>& suspect = separator == ';' && with_point ? with_point : with_comma;
    if (suspect && has_whole_number && !has_clear_decimal) {
      throw FileFault("line {}: the mark in {} may separate decimals or thousands; remove it, or add a fourth decimal",
                      suspect->line, shown_cell(suspect->text));
    }
  }
};

}  // namespace

const std::string& TableRow::operator[](std::size_t column) const {
  static const std::string nothing;
  return column < cells.size() ? cells[column] : nothing;
}

void Table::check_width(const TableRow& row) const {
  if (header.empty() || row.cells.size() <= header.size()) return;
  throw FileFault(
      "line {} has {} cells, ending in {}, but the header has {}; name every column, and quote cells with {}", row.line,
      row.cells.size(), shown_cell(row.cells.back()), header.size(), separator == ',' ? "commas" : "separators");
}

std::vector<double> Table::numbers(const std::vector<std::size_t>& columns) const {
  std::vector<double> values;
  Notation notation;
  for (const TableRow& row : rows) {
    check_width(row);
    for (const std::size_t column : columns) {
      const std::optional<double> value = cell_number(row[column]);
      if (!value) {
        throw FileFault("line {}: column {} is {}, but must be a number such as -1234.5", row.line,
                        column < header.size() ? shown_cell(header[column]) : std::to_string(column + 1),
                        row[column].empty() ? "empty" : shown_cell(row[column]));
      }
      notation.add(row.line, row[column]);
      values.push_back(*value);
    }
  }
  notation.require_one_reading(separator);
  return values;
}

Table parse_table(std::string_view text, const TableStart& start) {
  std::optional<FoundStart> first;
  for (const char separator : {'\t', ';', ',', ' '}) {
    const std::optional<FoundStart> found = find_start(text, separator, start);
    if (found && (!first || found->line < first->line)) first = found;
  }
  if (!first) {
    const std::string_view top = trimmed(text);
    if (top.empty()) throw FileFault("is empty");
    throw FileFault("starts with {}, and lacks {}", shown_cell(top.substr(0, top.find('\n'))), start.expected);
  }
  SplitRows split = split_rows(text, first->separator, std::numeric_limits<int>::max());
  if (split.has_stray_quote) throw FileFault("line {} opens a quote that is not closed", split.open.line);
  Table table;
  table.separator = first->separator;
  for (TableRow& row : split.rows) {
    if (row.line == first->line && first->is_header) {
      table.header = uncommented(row.cells);
    } else if (row.line < first->line) {
      if (!starts_with_hash(row)) table.titles.push_back(std::move(row));
    } else if (!starts_with_hash(row) || (table.separator != ' ' && !table.header.empty() && row.cells.size() > 2)) {
      // Under a header, "#1" may be the name in a full row.
      table.rows.push_back(std::move(row));
    }
  }
  return table;
}

std::string read_text_lines(const std::filesystem::path& file) {
  constexpr std::size_t most_bytes = 256 << 20;
  const Bytes bytes = Bytes::of_file(file);
  if (bytes.size() > most_bytes) throw FileFault("is larger than 256 MiB, the limit for a list");
  const std::string_view raw = without_byte_order_mark(bytes.text());
  if (raw.find('\0') != std::string_view::npos) throw FileFault("is not UTF-8 text; save it as 'CSV UTF-8'");
  std::string text;
  char previous = 0;
  for (const char letter : raw) {
    if (letter != '\n' || previous != '\r') text += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return text;
}

std::optional<double> cell_number(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return cell.starts_with("+-") ? std::nullopt : to_number(cell);
}

bool may_be_grouped(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t mark = cell.find_first_of(".,");
  return mark >= 1 && mark <= 3 && cell.size() == mark + 4 && cell[0] != '0' &&
         cell.find_first_not_of("0123456789.,") == std::string_view::npos;
}

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::ranges::replace_if(
      key, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return key;
}

std::string shown_cell(std::string_view cell) {
  constexpr std::size_t most_letters = 60;
  std::string text(cell.substr(0, most_letters));
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return "'" + text + (cell.size() > most_letters ? "...'" : "'");
}

}  // namespace voxflow
