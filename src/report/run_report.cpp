#include "report/run_report.h"

#include <fmt/core.h>

#include <cmath>

namespace voxflow {

std::string text_of(const NamedValues& values, std::string_view name) {
  for (const auto& [key, value] : values) {
    if (const auto* text = std::get_if<std::string>(&value); text != nullptr && key == name) return *text;
  }
  return {};
}

bool contrasts_differ(const RunReport& report) { return text_of(report.options, "residual") == "any-contrast"; }

std::vector<std::string> describe_start(const Summary& summary) {
  if (!summary.start) return {};
  const StartEvidence& start = *summary.start;
  std::vector<std::string> lines;
  if (!start.choice.empty()) lines.push_back(fmt::format("Chose the preset {}: {}.", start.choice, start.reason));
  const double volume = determinant(summary.alignment.linear);
  lines.push_back(summary.alignment == Affine{}
                      ? "Kept the headers' alignment."
                      : fmt::format("The alignment {}turns by {:.0f} degrees and scales by {:.2f}.",
                                    volume < 0 ? "mirrors, " : "", degrees_of_turn(summary.alignment.linear),
                                    std::cbrt(std::abs(volume))));
  for (const int role : {0, 1}) {
    if (start.one_sided_share[role] == 0) continue;
    lines.push_back(
        fmt::format("The blank {:.0f}% of the {} volume counts as missing, as its edge is not the anatomy's.",
                    100 * start.one_sided_share[role], role == 0 ? "fixed" : "moving"));
  }
  return lines;
}

}  // namespace voxflow
