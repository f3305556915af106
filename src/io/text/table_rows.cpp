#include "io/text/table_rows.h"

#include <csv.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "io/text/text.h"

namespace voxflow {
namespace {

/// What libcsv has made of a text so far.
struct RowsSoFar {
  char separator;
  std::vector<TableRow> rows{};
  std::vector<int> empty_lines{};
  TableRow open{};
  bool is_between_rows = true;
};

void take_cell(void* text, std::size_t size, void* target) {
  RowsSoFar& split = *static_cast<RowsSoFar*>(target);
  if (text == nullptr && split.separator == ' ') return;
  const std::string_view cell(static_cast<const char*>(text), size);
  split.open.texts.emplace_back(cell);
  split.open.cells.emplace_back(trimmed(cell));
}

void take_row(int /*terminator*/, void* target) {
  RowsSoFar& split = *static_cast<RowsSoFar*>(target);
  Cells& cells = split.open.cells;
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  // A spreadsheet may put a whole comment in quotes.
  if (cells.size() == 1 && cells[0].starts_with('#')) split.open.has_hash = true;
  if (cells.empty() && split.open.texts.size() > 2) split.empty_lines.push_back(split.open.line);
  if (!cells.empty()) split.rows.push_back(std::move(split.open));
  split.open = {};
  split.is_between_rows = true;
}

}  // namespace

const std::string& TableRow::operator[](std::size_t column) const {
  static const std::string nothing;
  return column < cells.size() ? cells[column] : nothing;
}

SplitRows split_rows(std::string_view text, char separator, Blanks blanks, int most_lines) {
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> cleanup(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_blk_size(&parser, 1 << 16);
  if (blanks == Blanks::Kept) csv_set_space_func(&parser, [](unsigned char) { return 0; });
  RowsSoFar split{separator};
  int number = 0;
  while (!text.empty() && number < most_lines) {
    std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line += '\n';
    ++number;
    if (separator == ' ') std::ranges::replace(line, '\t', ' ');
    // A lone quote is harmless within a line, but across lines it would swallow rows.
    csv_set_opts(&parser, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | (split.is_between_rows ? 0 : CSV_STRICT));
    if (std::exchange(split.is_between_rows, false)) {
      split.open.line = number;
      split.open.has_hash = line[line.find_first_not_of(' ')] == '#';
    }
    if (csv_parse(&parser, line.data(), line.size(), take_cell, take_row, &split) != line.size()) break;
  }
  return {std::move(split.rows), split.is_between_rows ? std::nullopt : std::optional(split.open.line),
          std::move(split.empty_lines)};
}

}  // namespace voxflow
