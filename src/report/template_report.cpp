#include "report/template_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/numerics/percentile.h"
#include "report/html_text.h"
#include "report/raster.h"
#include "report/table_page.h"

namespace voxflow {
namespace {

/// With fewer, the spread of a figure is not known.
constexpr std::size_t fewest_for_outliers = 5;
/// In robust standard deviations (Iglewicz and Hoaglin, 1993).
constexpr double outlying_score = 3.5;

struct OutlierTest {
  double (*figure)(const SubjectFindings&);
  double least_spread;  ///< Keeps a small difference from standing out among near copies.
  const char* if_low;
  const char* if_high;
};

constexpr std::array<OutlierTest, 3> outlier_tests{
    {{[](const SubjectFindings& subject) { return subject.similarity; }, 0.015,
      "It is far less like the template than the others.", nullptr},
     {[](const SubjectFindings& subject) { return std::log(std::abs(subject.volume_ratio)); }, 0.05,
      "It is far smaller than the others.", "It is far larger than the others."},
     {[](const SubjectFindings& subject) { return std::log(subject.deformation_mm + 1e-12); }, 0.2, nullptr,
      "It needs far more deformation than the others."}}};

std::vector<double> robust_scores(std::vector<double> values, double least_spread) {
  std::vector<double> distances = values;
  const double median = percentile_of(distances, 50);
  for (double& distance : distances) distance = std::abs(distance - median);
  constexpr double deviation_for_median_distance = 1.4826;
  const double spread = std::max(deviation_for_median_distance * percentile_of(distances, 50), least_spread);
  for (double& value : values) value = (value - median) / spread;
  return values;
}

/// Along these two axes of the canonical grid, with the head up.
std::string middle_slice_html(const Volume& volume, int across, int down, int most_pixels) {
  constexpr double white = 1.8;
  const Grid grid = canonical(volume.grid);
  const Affine to_stored = volume.grid.world_to_index() * grid.index_to_world();
  const Vec3 extent = Mat3::diagonal(grid.spacing) * Vec3(grid.size[0], grid.size[1], grid.size[2]);
  const auto pixels = [&](int axis) {
    return std::max(static_cast<int>(most_pixels * extent[axis] / std::ranges::max(extent.values)), 1);
  };
  Shades shades{std::min(pixels(across), grid.size[across]), std::min(pixels(down), grid.size[down])};
  Size3 at{grid.size[0] / 2, grid.size[1] / 2, grid.size[2] / 2};
  for (int y = 0; y < shades.height; ++y) {
    at[down] = (down == 2 ? shades.height - 1 - y : y) * grid.size[down] / shades.height;
    for (int x = 0; x < shades.width; ++x) {
      at[across] = x * grid.size[across] / shades.width;
      const Vec3 index = to_stored(Vec3(at[0], at[1], at[2]));
      const Size3& size = volume.grid.size;
      const float value =
          volume.voxels()[(std::lround(index[2]) * size[1] + std::lround(index[1])) * size[0] + std::lround(index[0])];
      shades.at(x, y) = value > 0 ? static_cast<std::uint8_t>(255 * std::min(value / white, 1.0)) : 0;
    }
  }
  Palette greys(256);
  for (std::size_t shade = 0; shade < greys.size(); ++shade) greys[shade].fill(static_cast<std::uint8_t>(shade));
  return fmt::format(R"(<img alt="A middle slice" width="{}" height="{}" src="{}"> )", pixels(across), pixels(down),
                     to_data_url(shades, greys));
}

std::string outliers_html(const std::vector<SubjectFindings>& subjects, const std::vector<std::string>& reasons) {
  std::string items;
  for (std::size_t at = 0; at < subjects.size(); ++at) {
    if (!reasons[at].empty())
      items += fmt::format("<li><b>{}</b>: {}</li>\n", html_text(subjects[at].name), html_text(reasons[at]));
  }
  if (!items.empty())
    return "<ul>\n" + items +
           "</ul>\n<p>They are part of the template. Run it again without those that do not belong.</p>\n";
  if (subjects.size() >= fewest_for_outliers) return "<p>No subject stands out.</p>\n";
  return "<p>No registration failed. There are too few subjects to tell whether one stands out.</p>\n";
}

std::string rounds_html(const std::vector<RoundFigures>& rounds) {
  std::string html =
      "<table>\n<thead><tr><th>Round</th><th>Voxel size (mm)</th><th>Mean similarity</th>"
      "<th>Template moved by (mm)</th></tr></thead>\n<tbody>\n";
  for (int number = 0; const RoundFigures& round : rounds) {
    html += fmt::format(R"(<tr><th>{}</th><td class="number">{:.3g}</td><td class="number">{:.3f}</td>)"
                        R"(<td class="number">{:.3g}</td></tr>)"
                        "\n",
                        ++number, round.spacing_mm, round.similarity, round.shift_mm);
  }
  return html + "</tbody>\n</table>\n";
}

std::string subjects_html(const std::vector<SubjectFindings>& subjects, const std::vector<std::string>& reasons,
                          const std::vector<std::string>& pictures) {
  std::vector<std::size_t> order(subjects.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {},
                           [&](std::size_t at) { return std::pair(reasons[at].empty(), subjects[at].similarity); });
  std::string html =
      "<table>\n<thead><tr><th>Name</th><th>Verdict</th><th>Similarity</th><th>Volume ratio</th>"
      "<th>Deformation (mm)</th><th>In the template's space</th><th>Notes</th></tr></thead>\n<tbody>\n";
  for (const std::size_t at : order) {
    const SubjectFindings& subject = subjects[at];
    html += fmt::format(
        R"(<tr><th title="{0}">{1}</th><td class="{2}">{2}</td><td class="number">{3:.3f}</td>)"
        R"(<td class="number">{4:.3f}</td><td class="number">{5:.3g}</td><td>{6}</td><td class="notes"><b>{7}</b> {8})"
        "</td></tr>\n",
        html_text(subject.file), html_text(subject.name), name_of(subject.grade), subject.similarity,
        subject.volume_ratio, subject.deformation_mm, pictures[at], html_text(reasons[at]),
        html_text(fmt::to_string(fmt::join(subject.doubts, " "))));
  }
  return html + "</tbody>\n</table>\n";
}

}  // namespace

std::vector<std::string> outlier_reasons(const std::vector<SubjectFindings>& subjects) {
  std::vector<std::string> reasons(subjects.size());
  const auto add = [&](std::size_t at, const char* reason) {
    if (reason != nullptr) reasons[at].append(reasons[at].empty() ? "" : " ").append(reason);
  };
  for (std::size_t at = 0; at < subjects.size(); ++at) {
    if (subjects[at].grade == Grade::Failed) add(at, "Its registration likely failed.");
  }
  if (subjects.size() < fewest_for_outliers) return reasons;
  for (const OutlierTest& test : outlier_tests) {
    std::vector<double> figures(subjects.size());
    std::ranges::transform(subjects, figures.begin(), test.figure);
    for (std::size_t at = 0; const double score : robust_scores(figures, test.least_spread)) {
      if (std::abs(score) > outlying_score) add(at, score < 0 ? test.if_low : test.if_high);
      ++at;
    }
  }
  return reasons;
}

MeasureTable subjects_table(const std::vector<SubjectFindings>& subjects) {
  MeasureTable table{
      .columns = {"name", "file", "verdict", "similarity", "volume_ratio", "deformation_mm", "outlier", "message"},
      .csv_number = "{:.6g}"};
  const std::vector<std::string> reasons = outlier_reasons(subjects);
  for (const SubjectFindings& subject : subjects) {
    table.rows.push_back({subject.name, subject.file, name_of(subject.grade), subject.similarity, subject.volume_ratio,
                          subject.deformation_mm, reasons[table.rows.size()],
                          fmt::to_string(fmt::join(subject.doubts, " "))});
  }
  return table;
}

std::string middle_slices_html(const Volume& volume, int most_pixels) {
  const Size3 size = canonical(volume.grid).size;
  std::string html;
  for (const auto& [across, down] : {std::pair{0, 1}, {0, 2}, {1, 2}}) {
    if (size[across] > 1 && size[down] > 1) html += middle_slice_html(volume, across, down, most_pixels);
  }
  return html;
}

std::string template_page(const TemplateFindings& findings, const Volume& image,
                          const std::vector<std::string>& pictures) {
  constexpr int large_picture = 384;
  const std::vector<std::string> reasons = outlier_reasons(findings.subjects);
  std::string html = table_page_head("voxflow template");
  html +=
      fmt::format("<p>The mean of {} subjects in {} voxels, with the preset {}.{}</p>\n<p>{}</p>\n",
                  findings.subjects.size(), fmt::join(image.grid.size, " × "), html_text(findings.preset),
                  findings.ignores_turns ? " They face different ways, so the mean shape leaves out their turns." : "",
                  middle_slices_html(image, large_picture));
  html += "<h2>Outliers</h2>\n" + outliers_html(findings.subjects, reasons);
  html += "<h2>Rounds</h2>\n" + rounds_html(findings.rounds);
  html += "<h2>Subjects</h2>\n<p>Outliers come first, and then the least similar.</p>\n";
  return html + subjects_html(findings.subjects, reasons, pictures) + "</html>\n";
}

}  // namespace voxflow
