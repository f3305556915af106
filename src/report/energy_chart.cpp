#include "report/energy_chart.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/shading.h"

namespace voxflow {

std::string energy_chart(const Summary& summary) {
  constexpr double left = 52;
  constexpr double top = 12;
  constexpr double width = 1040;
  constexpr double height = 160;
  double highest = 1e-9;
  for (const WarpEnergy& energy : summary.energies) highest = std::max(highest, energy.data + energy.smoothness);
  highest = round_number_above(highest);

  std::string svg = R"(<svg viewBox="0 0 1100 200" role="img" aria-label="The energy after each warp">)";
  for (const double share : {0.0, 0.5, 1.0}) {
    svg += fmt::format(R"(<path d="M{0} {1}h{2}"/><text x="{3}" y="{1}" dy="4" text-anchor="end">{4:g}</text>)", left,
                       top + (1 - share) * height, width, left - 8, share * highest);
  }
  const int levels = static_cast<int>(summary.levels.size());
  const double level_width = width / levels;
  for (int i = 0; i < levels; ++i) {
    std::vector<double> totals;
    for (const WarpEnergy& energy : summary.energies) {
      if (energy.level == levels - 1 - i) totals.push_back(energy.data + energy.smoothness);
    }
    const double start = left + i * level_width;
    const double step = 0.8 * level_width / std::max(static_cast<double>(totals.size()) - 1, 1.0);
    svg += R"(<polyline points=")";
    for (std::size_t warp = 0; warp < totals.size(); ++warp) {
      svg += fmt::format("{:.1f},{:.1f} ", start + 0.1 * level_width + step * static_cast<double>(warp),
                         top + (1 - totals[warp] / highest) * height);
    }
    const auto [x, y, z] = summary.levels[i];
    svg += fmt::format(R"("/><text x="{:.1f}" y="{}" text-anchor="middle">{}×{}×{}</text>)", start + level_width / 2,
                       top + height + 20, x, y, z);
  }
  return svg + "</svg>";
}

}  // namespace voxflow
