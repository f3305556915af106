#include "report/evaluation.h"

#include <nlohmann/json.hpp>

#include "core/version.h"

namespace voxflow {
namespace {

std::string evaluation_as_json(const Evaluation& evaluation) {
  using nlohmann::ordered_json;
  ordered_json json{{"format_version", 1},
                    {"version", version()},
                    {"before", ordered_json::object()},
                    {"after", ordered_json::object()},
                    {"warnings", evaluation.warnings}};
  for (const Figure& figure : evaluation.figures) {
    const auto entry = [&](const char* when) -> ordered_json& {
      if (!figure.label) return json[when][figure.measure];
      ordered_json& labels = json[when]["labels"];
      if (labels.empty() || labels.back()["label"] != *figure.label) labels.push_back({{"label", *figure.label}});
      return labels.back()[figure.measure];
    };
    if (figure.before) entry("before") = *figure.before;
    std::visit([&](const auto& value) { entry("after") = value; }, figure.after);
  }
  // Warnings name files, which need not be valid UTF-8.
  return json.dump(2, ' ', false, ordered_json::error_handler_t::replace) + "\n";
}

}  // namespace

std::string format_evaluation(const Evaluation& evaluation, TableFormat format) {
  if (format == TableFormat::Json) return evaluation_as_json(evaluation);
  MeasureTable table{{"measure", "label", "before", "after"}};
  const Value blank = std::string();
  for (const Figure& figure : evaluation.figures) {
    table.rows.push_back({figure.measure, figure.label ? Value(*figure.label) : blank,
                          figure.before ? Value(*figure.before) : blank, figure.after});
  }
  return format_table(table, format);
}

}  // namespace voxflow
