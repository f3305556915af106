#include "io/text/table_rows.h"

#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <utility>

#include "io/text/text.h"

namespace voxflow {
namespace {

std::string_view first_lines(std::string_view text, int count) {
  std::size_t length = 0;
  for (; count > 0 && length < text.size(); --count) length = std::min(text.find('\n', length), text.size() - 1) + 1;
  return text.substr(0, length);
}

/// Takes one row from the start of `text`. Nothing if a quote in it is not closed.
std::optional<Cells> take_row(std::string_view& text, char separator, Blanks blanks) {
  namespace x3 = boost::spirit::x3;
  const bool is_spaced = separator == ' ';
  const auto gap = x3::lit(separator) | x3::lit(is_spaced ? '\t' : separator);
  const auto padding = x3::eps(blanks == Blanks::Dropped) >> !gap >> (x3::lit(' ') | '\t');
  const auto row_end = x3::eol | x3::eoi;
  const auto cell_end = *padding >> &(gap | row_end);

  Cells cells;
  std::string cell;
  const auto append = [&](const auto& match) { cell.append(x3::_attr(match).begin(), x3::_attr(match).end()); };
  const auto finish = [&](const auto&) { cells.push_back(std::exchange(cell, {})); };
  const auto letter = x3::raw[x3::char_][append];
  const auto doubled_quote = x3::lit("\"\"")[([&](const auto&) { cell += '"'; })];
  // A lone quote is harmless within a line, but across lines it would swallow rows.
  const auto first_line = *(doubled_quote | (!(x3::eol | ('"' >> cell_end)) >> letter));
  const auto later_lines = *(doubled_quote | (!x3::lit('"') >> letter));
  const auto quoted = '"' >> first_line >> later_lines >> '"';
  const auto bare = !x3::lit('"') >> x3::eps(!is_spaced) >> *(!cell_end >> x3::raw[*padding >> x3::char_][append]);
  const auto word = !x3::lit('"') >> +(!cell_end >> letter);
  const auto any_cell = *padding >> ((quoted | bare | word)[finish] | x3::eps(is_spaced)) >> cell_end;

  auto rest = text.begin();
  if (!x3::parse(rest, text.end(), (any_cell % gap) >> row_end)) return std::nullopt;
  text = {rest, text.end()};
  return cells;
}

}  // namespace

const std::string& TableRow::operator[](std::size_t column) const {
  static const std::string nothing;
  return column < cells.size() ? cells[column] : nothing;
}

SplitRows split_rows(std::string_view text, char separator, Blanks blanks, int most_lines) {
  SplitRows split;
  text = first_lines(text, most_lines);
  for (int line = 1; !text.empty();) {
    const std::string_view start = text;
    std::optional<Cells> texts = take_row(text, separator, blanks);
    if (!texts) {
      split.open_quote = line;
      break;
    }
    TableRow row{.line = line, .cells = {}, .texts = std::move(*texts)};
    line += static_cast<int>(std::count(start.begin(), start.end() - text.size(), '\n'));
    for (const std::string& cell : row.texts) row.cells.emplace_back(trimmed(cell));
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (row.cells.empty()) {
      if (row.texts.size() > 2) split.empty_lines.push_back(row.line);
      continue;
    }
    // A spreadsheet may put a whole comment in quotes.
    row.has_hash = start[start.find_first_not_of(separator == ' ' ? " \t" : " ")] == '#' ||
                   (row.cells.size() == 1 && row.cells[0].starts_with('#'));
    split.rows.push_back(std::move(row));
  }
  return split;
}

}  // namespace voxflow
