#include "report/batch_results.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/text/text.h"
#include "report/html_text.h"
#include "report/table_page.h"

namespace voxflow {
namespace {

struct BatchMeasure {
  const char* key;
  const char* heading;
  int decimals;  ///< On the page.
};

constexpr std::array<BatchMeasure, 9> batch_measures{{{"similarity_before", "Similarity before", 3},
                                                      {"similarity_after", "Similarity", 3},
                                                      {"landmark_error_mm_before", "Landmark error before (mm)", 2},
                                                      {"landmark_error_mm_after", "Landmark error (mm)", 2},
                                                      {"dice_before", "Dice before", 3},
                                                      {"dice_after", "Dice", 3},
                                                      {"jacobian_min", "Least Jacobian", 2},
                                                      {"jacobian_max", "Greatest Jacobian", 2},
                                                      {"folded_voxels", "Folded voxels", 0}}};

const char* status_name(const RowRecord& record) {
  return std::array{"error", "pending", "done"}[static_cast<int>(record.status)];
}

bool is_row_done(const RowRecord& record) { return record.status == RowRecord::Status::Done; }

const char* row_verdict(const RowRecord& record) {
  return is_row_done(record) ? name_of(record.grade) : status_name(record);
}

/// Least for the worst row. Pending ones come last.
auto row_rank(const BatchResults::Row& row) {
  const RowRecord& record = row.record;
  const auto measure = [&](const char* key, double absent) {
    return record.measures.contains(key) ? record.measures.at(key) : absent;
  };
  return std::tuple(record.status == RowRecord::Status::Pending, is_row_done(record), -static_cast<int>(record.grade),
                    -measure("landmark_error_mm_after", 0), measure("dice_after", 1), measure("similarity_after", 1));
}

std::string url_segment(std::string_view name) {
  std::string segment;
  for (const unsigned char letter : name) {
    const bool is_plain =
        letter < 128 && (std::isalnum(letter) != 0 || letter == '.' || letter == '-' || letter == '_');
    segment += is_plain ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  }
  return segment;
}

std::string index_row(const BatchResults::Row& row, const std::vector<BatchMeasure>& measures) {
  const RowRecord& record = row.record;
  std::string html =
      fmt::format(R"(<tr><th>{0}</th><td class="{1}">{1}</td>)", html_text(row.name), row_verdict(record));
  for (const BatchMeasure& measure : measures) {
    const auto found = record.measures.find(measure.key);
    html += fmt::format(R"(<td class="number">{}</td>)",
                        found == record.measures.end() ? "" : fmt::format("{:.{}f}", found->second, measure.decimals));
  }
  for (const std::string& cell : row.cells) html += "<td>" + html_text(cell) + "</td>";
  html += "<td>";
  for (const auto& [file, stamp] : record.outputs)
    html += fmt::format(R"(<a href="{}/{}">{}</a> )", url_segment(row.name), url_segment(file), html_text(file));
  html += R"(</td><td class="notes">)";
  for (const std::string& message : record.messages) html += "<div>" + html_text(message) + "</div>";
  return html + "</td></tr>\n";
}

std::string index_tally(const BatchResults& results) {
  std::string tally = fmt::format("Rows: {}", results.rows.size());
  for (const std::string_view verdict : {"error", "failed", "doubtful", "good", "pending"}) {
    const auto count =
        std::ranges::count(results.rows, verdict, [](const auto& row) { return row_verdict(row.record); });
    if (count > 0) tally += fmt::format(", {}: {}", verdict, count);
  }
  return tally;
}

/// The measures that hold a label's Dice in any row, by its id.
std::map<std::int64_t, std::string> label_dice_keys(const BatchResults& results) {
  std::map<std::int64_t, std::string> keys;
  for (const BatchResults::Row& row : results.rows) {
    for (const auto& [key, figure] : row.record.measures) {
      if (!key.starts_with(label_dice_prefix)) continue;
      if (const auto id = parse_number<std::int64_t>(key.substr(label_dice_prefix.size()))) keys[*id] = key;
    }
  }
  return keys;
}

}  // namespace

MeasureTable results_table(const BatchResults& results) {
  MeasureTable table{.columns = {"name", "status", "verdict"}, .csv_number = "{:.6f}"};
  std::vector<std::string>& header = table.columns;
  for (const BatchMeasure& measure : batch_measures) header.emplace_back(measure.key);
  header.emplace_back("message");
  for (const std::string& column : results.columns)
    header.push_back(std::ranges::count(header, column) > 0 || column.starts_with(label_dice_prefix)
                         ? "manifest_" + column
                         : column);
  const std::map<std::int64_t, std::string> label_keys = label_dice_keys(results);
  for (const auto& [id, key] : label_keys) header.push_back(key);
  for (const auto& [name, manifest_cells, record] : results.rows) {
    std::vector<Value>& cells = table.rows.emplace_back();
    cells = {name, status_name(record), is_row_done(record) ? name_of(record.grade) : ""};
    for (const BatchMeasure& measure : batch_measures) {
      const double figure = record.measures.contains(measure.key) ? record.measures.at(measure.key) : NAN;
      cells.emplace_back(figure);
      if (measure.decimals == 0 && !std::isnan(figure)) cells.back().emplace<std::int64_t>(std::llround(figure));
    }
    cells.emplace_back(fmt::to_string(fmt::join(record.messages, " ")));
    cells.insert(cells.end(), manifest_cells.begin(), manifest_cells.end());
    for (const auto& [id, key] : label_keys)
      cells.emplace_back(record.measures.contains(key) ? record.measures.at(key) : NAN);
  }
  return table;
}

std::string results_index(const BatchResults& results) {
  std::vector<BatchMeasure> measures;
  std::ranges::copy_if(batch_measures, std::back_inserter(measures), [&](const BatchMeasure& measure) {
    return std::ranges::any_of(results.rows,
                               [&](const auto& row) { return row.record.measures.contains(measure.key); });
  });
  std::string html = table_page_head("voxflow batch");
  html += "<p>" + index_tally(results) + R"(. The worst come first. <a href="results.csv">results.csv</a></p>)";
  html += "\n<table>\n<thead><tr><th>Name</th><th>Verdict</th>";
  for (const BatchMeasure& measure : measures) html += fmt::format(R"(<th class="number">{}</th>)", measure.heading);
  for (const std::string& column : results.columns) html += "<th>" + html_text(column) + "</th>";
  html += "<th>Files</th><th>Notes</th></tr></thead>\n<tbody>\n";
  std::vector<BatchResults::Row> rows = results.rows;
  std::ranges::stable_sort(rows, {}, row_rank);
  for (const BatchResults::Row& row : rows) html += index_row(row, measures);
  return html + "</tbody>\n</table>\n</html>\n";
}

}  // namespace voxflow
