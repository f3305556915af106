#include "report/html_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/parallel.h"
#include "core/text/shell_words.h"
#include "core/text/text.h"
#include "core/version.h"
#include "report/assets.h"
#include "report/html_text.h"
#include "report/page_head.h"
#include "report/shading.h"
#include "report/verdict.h"

namespace voxflow {
namespace {

/// An SVG element with one curve for each pyramid level. The page's style sheet colours it.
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

/// All slices of one layer, one below the other.
std::string sheet_url(const SliceStack& stack, const Shading& shading, Layer layer) {
  std::vector<Shades> slices(stack.slices.size());
  parallel_for(slices.size(), [&](std::size_t at) { slices[at] = shading.shades(stack, stack.slices[at], layer); });
  Shades sheet;
  for (const Shades& shades : slices) {
    sheet.width = shades.width;
    sheet.height += shades.height;
    sheet.pixels.insert(sheet.pixels.end(), shades.pixels.begin(), shades.pixels.end());
  }
  return to_data_url(sheet, palette_of(layer));
}

/// Holds nothing that a user wrote, so it is safe inside a script element.
std::string stacks_json(const std::vector<SliceStack>& stacks, const Shading& shading) {
  std::vector<std::pair<const char*, Layer>> layers{{"fixed", Layer::Fixed},
                                                    {"before", Layer::Before},
                                                    {"after", Layer::After},
                                                    {"grid", Layer::GridLines},
                                                    {"deformation", Layer::Deformation},
                                                    {"jacobian", Layer::Jacobian},
                                                    {"confidence", Layer::Confidence},
                                                    {"before_contours", Layer::ContoursBefore},
                                                    {"after_contours", Layer::ContoursAfter}};
  std::erase_if(layers, [&](const auto& layer) { return !has_layer(stacks, layer.second); });
  std::vector<std::string> urls(stacks.size() * layers.size());
  parallel_for(urls.size(), [&](std::size_t at) {
    urls[at] = sheet_url(stacks[at / layers.size()], shading, layers[at % layers.size()].second);
  });
  nlohmann::json all;
  for (auto url = urls.begin(); const SliceStack& stack : stacks) {
    nlohmann::json json{
        {"name", stack.name}, {"letters", stack.letters}, {"width", stack.width}, {"height", stack.height}};
    for (const Slice& slice : stack.slices) json["indices"].push_back(slice.index);
    for (const auto& [name, layer] : layers) json["sheets"][name] = std::move(*url++);
    all.push_back(std::move(json));
  }
  return all.dump();
}

std::string bar_html(const ColourBar& bar, Layer layer) {
  return fmt::format(R"(<img alt="" src="{}"><span>{}</span>)", to_data_url(bar.shades, palette_over_anatomy(layer)),
                     fmt::join(bar.labels, "</span><span>"));
}

std::string list_items(const std::vector<std::string>& lines) {
  std::string html;
  for (const std::string& line : lines) html += "<li>" + html_text(line) + "</li>";
  return html;
}

std::string shown_value(const Value& value) {
  return std::visit(
      []<typename Content>(const Content& content) {
        if constexpr (std::is_same_v<Content, std::vector<int>>) {
          return fmt::format("{}", fmt::join(content, ","));
        } else {
          return fmt::format("{}", content);
        }
      },
      value);
}

std::string definitions(const NamedValues& values) {
  std::string html;
  for (const auto& [name, value] : values)
    html += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", html_text(name), html_text(shown_value(value)));
  return html;
}

std::string measure_cards(const std::vector<JudgedMeasure>& measures) {
  std::string html;
  for (const JudgedMeasure& measure : measures) {
    html += fmt::format(R"(<div class="{}"><dt>{}</dt><dd>{}</dd></div>)", name_of(measure.grade), measure.name,
                        measure.value);
  }
  return html;
}

NamedValues run_facts(const RunReport& report) {
  return {{"device", report.device.name},
          {"device memory", format_bytes(report.summary.peak_device_bytes)},
          {"storage", report.summary.half_storage ? "half" : "float"},
          {"align and solve", fmt::format("{:.2f} s", report.summary.seconds.affine + report.summary.seconds.solve)},
          {"version", std::string(version())}};
}

}  // namespace

std::string to_html(const RunReport& report, const std::vector<SliceStack>& stacks,
                    const std::vector<std::string>& command) {
  const Shading shading(stacks);
  const Verdict verdict = judge_run(report);
  const std::string fixed = text_of(report.files, "fixed");
  const std::string moving = text_of(report.files, "moving");
  const std::string title = fmt::format("{}: {} to {}", verdict.headline, moving, fixed);
  using fmt::arg;
  return fmt::format(
      fmt::runtime(assets::report_html), arg("head", page_head(title, assets::report_css)),
      arg("script", assets::report_js), arg("stacks", stacks_json(stacks, shading)), arg("fixed", html_text(fixed)),
      arg("moving", html_text(moving)), arg("grade", name_of(verdict.grade)), arg("headline", verdict.headline),
      arg("reasons", list_items(verdict.reasons) + list_items(describe_start(report.summary))),
      arg("warnings", list_items(report.warnings)), arg("measures", measure_cards(verdict.measures)),
      arg("mode", contrasts_differ(report) ? "checkerboard" : "overlay"), arg("grid_step", shading.grid_step()),
      arg("deformation_bar", bar_html(shading.deformation_bar(), Layer::Deformation)),
      arg("jacobian_bar", bar_html(shading.jacobian_bar(), Layer::Jacobian)),
      arg("confidence_bar", bar_html(shading.confidence_bar(), Layer::Confidence)),
      arg("chart", energy_chart(report.summary)), arg("command", html_text(shell_line(command))),
      arg("files", definitions(report.files)), arg("facts", definitions(run_facts(report))),
      arg("options", definitions(report.options)));
}

}  // namespace voxflow
