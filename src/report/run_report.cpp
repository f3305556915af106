#include "report/run_report.h"

namespace voxflow {

std::string text_of(const NamedValues& values, std::string_view name) {
  for (const auto& [key, value] : values) {
    if (const auto* text = std::get_if<std::string>(&value); text != nullptr && key == name) return *text;
  }
  return {};
}

bool contrasts_differ(const RunReport& report) { return text_of(report.options, "residual") == "any-contrast"; }

}  // namespace voxflow
