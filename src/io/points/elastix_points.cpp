#include <algorithm>

#include "io/files/file_fault.h"
#include "io/points/point_formats.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

constexpr std::string_view transformix_key = "OutputPoint";

/// The lines that are not blank, each as one cell.
std::vector<TableRow> filled_lines(std::string_view text) {
  std::vector<TableRow> lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (!trimmed(line).empty()) lines.push_back({number, {std::string(trimmed(line))}});
  }
  return lines;
}

/// The first point says how many coordinates all have.
void add_elastix_point(PointList& list, const TableRow& line, std::string_view text) {
  const std::vector<double> numbers = to_numbers(text, " \t").value_or(std::vector<double>());
  if (list.points.empty() && numbers.size() == 2) list.axes = {0, 1};
  if (numbers.size() != list.axes.size()) {
    throw FileFault("line {}: {} must be {}", line.line, shown_cell(trimmed(text)),
                    list.axes.size() == 3 ? "three numbers such as 1.5 -20 3" : "two numbers, as the first point is");
  }
  list.points.emplace_back(numbers[0], numbers[1], numbers.size() == 3 ? numbers[2] : 0);
}

std::string_view transformix_point(const TableRow& line) {
  const std::string_view text = line[0];
  const std::size_t open = text.find('[', text.find(transformix_key));
  const std::size_t close = text.find(']', open);
  if (close == std::string_view::npos) throw FileFault("line {} lacks '{} = [ x y z ]'", line.line, transformix_key);
  return text.substr(open + 1, close - open - 1);
}

}  // namespace

std::optional<ParsedPoints> parse_elastix_points(std::string_view text) {
  const std::string_view top = trimmed(text);
  const std::string_view first = trimmed(top.substr(0, top.find('\n')));
  const std::string keyword = lowered(std::string(first));
  ParsedPoints parsed{{{}, Coordinates::Lps, PointFormat::Elastix},
                      keyword == "index" ? Coordinates::Index : Coordinates::Lps};
  if (first.starts_with("Point") && first.find("; InputIndex") != std::string_view::npos) {
    for (const TableRow& line : filled_lines(text)) add_elastix_point(parsed.list, line, transformix_point(line));
    return parsed;
  }
  if (keyword != "point" && keyword != "index") return std::nullopt;
  const std::vector<TableRow> lines = filled_lines(text);
  if (lines.size() < 2) throw FileFault("has no points");
  if (to_number(lines[1][0]) != lines.size() - 2) {
    throw FileFault("line {} is {}, but must be the number of points, which is {}", lines[1].line,
                    shown_cell(lines[1][0]), lines.size() - 2);
  }
  for (std::size_t i = 2; i < lines.size(); ++i) add_elastix_point(parsed.list, lines[i], lines[i][0]);
  return parsed;
}

std::string elastix_points_text(const PointList& list) {
  PointList bare{list.points};
  bare.axes.resize(list.axes.size());
  return fmt::format("{}\n{}\n{}", list.coordinates == Coordinates::Index ? "index" : "point", list.points.size(),
                     point_table_text(bare, ' '));
}

}  // namespace voxflow
