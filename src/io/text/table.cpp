#include "io/text/table.h"

#include <algorithm>
#include <cctype>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

constexpr int most_title_lines = 100;

/// "#2" is a name.
bool is_comment(const TableRow& row) {
  return row.has_hash && std::isdigit(static_cast<unsigned char>(row[0][1])) == 0;
}

/// The row as a header. NumPy and 3D Slicer write theirs as a comment, but a lone # may also head a column of numbers.
Cells column_names(const TableRow& row, char separator, std::size_t cells_below) {
  Cells names = row.cells;
  if (names[0] == "#") {
    const bool is_mark = separator == ' ' ? row.has_hash : separator == '\t' && cells_below < row.texts.size();
    if (is_mark && names.size() > 1) names.erase(names.begin());
  } else if (names[0].starts_with('#')) {
    names[0] = std::string(trimmed(std::string_view(names[0]).substr(1)));
  }
  return names;
}

struct FoundStart {
  char separator;
  TableRow row;
  Cells header{};
};

std::optional<FoundStart> find_header(const std::vector<TableRow>& rows, char separator, const TableStart& start) {
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const auto next = std::find_if_not(row + 1, rows.end(), is_comment);
    const Cells names = column_names(*row, separator, next == rows.end() ? 0 : next->texts.size());
    if (!start.is_header(names)) continue;
    if (separator != ' ' || next == rows.end()) return FoundStart{separator, *row, names};
    // A title may mention the columns too, among other words.
    const bool fits = next->cells.size() >= names.size() || (!row->has_hash && next->cells.size() > 2);
    if (fits && !start.is_header(next->cells)) return FoundStart{separator, *row, names};
  }
  return std::nullopt;
}

std::optional<FoundStart> find_first_row(const std::vector<TableRow>& rows, char separator, const TableStart& start) {
  for (const TableRow& row : rows) {
    if (start.is_first_row && !is_comment(row) && start.is_first_row(row.cells)) return FoundStart{separator, row};
  }
  return std::nullopt;
}

std::optional<FoundStart> find_start(std::string_view text, const TableStart& start) {
  std::optional<FoundStart> header;
  std::optional<FoundStart> first_row;
  const auto keep_earlier = [](std::optional<FoundStart>& kept, const std::optional<FoundStart>& found) {
    if (found && (!kept || found->row.line < kept->row.line)) kept = found;
  };
  for (const char separator : {'\t', ';', ',', ' '}) {
    const std::vector<TableRow> rows = split_rows(text, separator, Blanks::Dropped, most_title_lines).rows;
    keep_earlier(header, find_header(rows, separator, start));
    keep_earlier(first_row, find_first_row(rows, separator, start));
  }
  // A title may hold numbers, and a comment among the rows may name the columns.
  return header && (!first_row || !header->row.has_hash || header->row.line <= first_row->row.line) ? header
                                                                                                    : first_row;
}

FoundStart required_start(std::string_view text, const TableStart& start) {
  if (const std::optional<FoundStart> found = find_start(text, start)) return *found;
  const std::string_view top = trimmed(text);
  if (top.empty()) throw FileFault("is empty");
  throw FileFault("starts with {}, and lacks {}", shown_cell(top.substr(0, top.find('\n'))), start.expected);
}

/// For a comment where a row could stand.
void require_clear_comment(const TableRow& row, const Table& table, const TableStart& start) {
  if (std::ranges::any_of(row.texts, [](const std::string& text) { return text.find('\n') != std::string::npos; }))
    throw FileFault("line {} is a comment, but opens a quote that goes on in the next line; close it", row.line);
  if (row[0] == "#" || row[0].starts_with("# ")) return;
  const std::size_t width = row.cells.size();
  if (start.may_be_row ? start.may_be_row(row.cells) : width > 2 && width <= table.header.size()) {
    throw FileFault(
        "line {}, which starts with {}, may be a row or a comment; put a name in quotes, or a space after the #",
        row.line, shown_cell(row[0]));
  }
}

/// Blanks are padding in a row whose numbers have them too. In any other they are part of the text.
void restore_blanks(std::vector<TableRow>& rows, std::string_view text, char separator) {
  const auto is_padded = [](const std::string& cell) {
    return trimmed(cell) != cell && cell_number(std::string(trimmed(cell)));
  };
  for (TableRow& whole : split_rows(text, separator, Blanks::Kept).rows) {
    const auto row = std::ranges::lower_bound(rows, whole.line, {}, &TableRow::line);
    if (row != rows.end() && row->cells == whole.cells && std::ranges::none_of(whole.texts, is_padded))
      row->texts = std::move(whole.texts);
  }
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

StartKind kind_of_start(std::string_view text, const TableStart& start) {
  const std::optional<FoundStart> found = find_start(text, start);
  if (!found) return StartKind::None;
  if (found->header.empty()) return StartKind::Row;
  return found->row.has_hash ? StartKind::HeaderInComment : StartKind::Header;
}

Table parse_table(std::string_view text, const TableStart& start) {
  const FoundStart first = required_start(text, start);
  SplitRows split = split_rows(text, first.separator);
  if (split.open_quote) throw FileFault("line {} opens a quote that is not closed", *split.open_quote);
  if (first.separator != ' ') restore_blanks(split.rows, text, first.separator);
  Table table{first.separator, {}, first.header, {}};
  const bool has_header = !table.header.empty();
  for (TableRow& row : split.rows) {
    if (has_header && row.line <= first.row.line) {
      if (row.line < first.row.line && !is_comment(row)) table.titles.push_back(std::move(row));
    } else if (!is_comment(row) || (has_header && table.separator != ' ' && row.cells.size() > 2)) {
      (row.line < first.row.line ? table.titles : table.rows).push_back(std::move(row));
    } else {
      require_clear_comment(row, table, start);
    }
  }
  std::ranges::copy_if(split.empty_lines, std::back_inserter(table.empty_lines),
                       [&](int line) { return !has_header || line > first.row.line; });
  return table;
}

std::string read_text_lines(const std::filesystem::path& file) {
  constexpr std::size_t most_bytes = 256 << 20;
  const InputFile input(file);
  if (input.size() > most_bytes) throw FileFault("is larger than 256 MiB, the limit for a list");
  const Bytes bytes = input.read();
  const std::string_view raw = without_byte_order_mark(bytes.text());
  if (raw.find('\0') != std::string_view::npos) throw FileFault("is not UTF-8 text; save it as 'CSV UTF-8'");
  return with_plain_line_ends(raw);
}

std::optional<double> cell_number(std::string cell) {
  std::ranges::replace(cell, ',', '.');
  return to_number(cell);
}

bool may_be_grouped(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const std::size_t mark = cell.find_first_of(".,");
  return mark >= 1 && mark <= 3 && cell.size() == mark + 4 && cell[0] != '0' &&
         cell.find_first_not_of("0123456789.,") == std::string_view::npos;
}

std::string column_key(std::string_view name) {
  std::string key = lowered(std::string(name));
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
