#include "report/series_page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/text/shell_words.h"
#include "core/version.h"
#include "report/assets.h"
#include "report/html_text.h"
#include "report/page_head.h"

namespace voxflow {
namespace {

using Rows = std::vector<FrameRow>;

/// A value for each frame; NaN where there is none.
struct Curve {
  std::string name;
  std::vector<double> values;
};

template <typename Measure>
Curve curve_of(std::string name, const Rows& rows, Measure measure) {
  Curve curve{std::move(name), {}};
  for (const FrameRow& row : rows) curve.values.push_back(measure(row));
  return curve;
}

/// From a round number to a round number, with zero between them.
std::pair<double, double> range_shown(const std::vector<Curve>& curves) {
  double low = 0;
  double high = 0;
  for (const Curve& curve : curves) {
    for (const double value : curve.values) {
      low = std::fmin(low, value);
      high = std::fmax(high, value);
    }
  }
  const double least = std::max((high - low) / 5, 1e-3);
  return {low < 0 ? -round_number_above(std::max(-low, least)) : 0, round_number_above(std::max(high, least))};
}

/// The plot is an SVG element with one unit for each frame, so that the script can place its cursor.
std::string time_chart(const std::string& title, const std::vector<Curve>& curves, const SeriesReport& report) {
  const auto [low, high] = range_shown(curves);
  const auto height_of = [low = low, high = high](double value) { return 100 * (high - value) / (high - low); };
  const std::size_t frames = report.rows.size();
  std::string plot = fmt::format(R"(<path d="M-0.5 {:.1f}h{}"/>)", height_of(0), frames);
  for (std::size_t frame = 0; frame < frames; ++frame) {
    if (const Grade grade = report.rows[frame].grade; grade != Grade::Good)
      plot += fmt::format(R"(<path class="{}" d="M{} 0v100"/>)", name_of(grade), frame);
  }
  std::string legend;
  for (int number = 0; const Curve& curve : curves) {
    plot += fmt::format(R"(<polyline class="curve{}" points=")", number);
    for (std::size_t frame = 0; frame < frames; ++frame) {
      if (std::isfinite(curve.values[frame])) plot += fmt::format("{},{:.1f} ", frame, height_of(curve.values[frame]));
    }
    plot += R"("/>)";
    legend += fmt::format(R"(<b class="curve{}">{} <output data-values="{:.3g}"></output></b>)", number++, curve.name,
                          fmt::join(curve.values, " "));
  }
  const std::string time = report.time_step ? fmt::format(", at {:g} s", *report.time_step * double(frames - 1)) : "";
  return fmt::format(
      R"(<div class="chart"><hgroup><h2>{0}</h2>{1}</hgroup><p class="scale"><span>{2:g}</span><span>{3:g}</span></p>)"
      R"(<svg viewBox="-0.5 0 {4} 100" preserveAspectRatio="none" role="img" aria-label="{0}">{5})"
      R"(<path class="cursor"/></svg><p class="times"><span>frame 0</span><span>frame {6}{7}</span></p></div>)",
      title, legend, high, low, frames, plot, frames - 1, time);
}

std::string rigid_charts(const SeriesReport& report) {
  std::vector<RigidParameters> motions(report.rows.size());
  std::ranges::transform(report.rows, motions.begin(),
                         [](const FrameRow& row) { return row.rigid.value_or(RigidParameters{}); });
  std::vector<Curve> shifts{{"x", {}}, {"y", {}}, {"z", {}}};
  std::vector<Curve> turns = shifts;
  Curve jumps{"", {}};
  for (std::size_t frame = 0; frame < motions.size(); ++frame) {
    for (int axis = 0; axis < 3; ++axis) {
      shifts[axis].values.push_back(motions[frame].shift[axis]);
      turns[axis].values.push_back(motions[frame].turns[axis] * 180 / std::numbers::pi);
    }
    jumps.values.push_back(frame > 0 ? framewise_displacement(motions[frame - 1], motions[frame]) : NAN);
  }
  return time_chart("Translation, mm", shifts, report) + time_chart("Rotation, degrees", turns, report) +
         time_chart("Framewise displacement, mm", {jumps}, report);
}

std::string motion_charts(const SeriesReport& report) {
  const Rows& rows = report.rows;
  const std::vector lengths{curve_of("mean", rows, [](const FrameRow& row) { return row.displacements.mean; }),
                            curve_of("greatest", rows, [](const FrameRow& row) { return row.displacements.greatest; })};
  const std::vector likeness{
      curve_of("after", rows, [](const FrameRow& row) { return row.summary.similarity_after; }),
      curve_of("before", rows, [](const FrameRow& row) { return row.summary.similarity_before; })};
  return (rows[0].rigid ? rigid_charts(report) : time_chart("Displacement, mm", lengths, report)) +
         time_chart("Similarity", likeness, report);
}

std::string volume_charts(const SeriesReport& report) {
  std::map<std::int64_t, std::vector<double>> volumes;
  for (std::size_t frame = 0; frame < report.rows.size(); ++frame) {
    for (const LabelVolume& volume : report.rows[frame].labels)
      volumes.try_emplace(volume.label, report.rows.size()).first->second[frame] = volume.millilitres;
  }
  std::string html;
  for (const auto& [label, millilitres] : volumes) {
    const auto [least, greatest] = std::ranges::minmax(millilitres);
    html += time_chart(fmt::format("Label {}, ml: {:.4g} to {:.4g}, a fall of {:.1f}%", label, greatest, least,
                                   100 * (1 - least / greatest)),
                       {{"", millilitres}}, report);
  }
  return html;
}

std::string plane_figure(const FramePlane& plane, bool is_before) {
  const SliceStack& stack = plane.stack;
  const auto picture = [&](const std::string& url, const char* kind) {
    return fmt::format(R"(<img class="{}" alt="{}" style="aspect-ratio: {:g}" src="{}">)", kind, stack.name,
                       stack.width / stack.height, url);
  };
  const auto& [left, right, top, bottom] = stack.letters;
  return fmt::format(R"(<figure style="flex: {:g}">{}{}<i class="left">{}</i><i class="right">{}</i>)"
                     R"(<i class="top">{}</i><i class="bottom">{}</i></figure>)",
                     stack.width, picture(is_before ? plane.before : plane.after, "anatomy"),
                     is_before && !plane.contours.empty() ? picture(plane.contours, "lines") : "", left, right, top,
                     bottom);
}

std::string frame_pages(const SeriesReport& report) {
  std::string html;
  for (const auto& [frame, planes] : report.pictures.by_frame()) {
    const FrameRow& row = report.rows[frame];
    std::array<std::string, 2> views;
    for (const FramePlane& plane : planes) {
      views[0] += plane_figure(plane, true);
      views[1] += plane_figure(plane, false);
    }
    html += fmt::format(R"(<div class="frame" data-frame="{0}" hidden><p class="{1}"><b>Frame {0}: {1}</b> )"
                        R"(<code>{2}</code></p><h2>Before</h2><div>{3}</div><h2>After</h2><div>{4}</div></div>)",
                        frame, name_of(row.grade), html_text(row.source), views[0], views[1]);
  }
  return html;
}

/// Frames with the same messages share a line.
std::string poor_frame_items(const Rows& rows) {
  std::map<std::string, std::vector<std::size_t>> frames;
  for (std::size_t frame = 0; frame < rows.size(); ++frame) {
    if (rows[frame].grade != Grade::Good) frames[fmt::to_string(fmt::join(rows[frame].messages, " "))].push_back(frame);
  }
  std::string html;
  for (const auto& [message, numbers] : frames)
    html += fmt::format("<li><b>Frame {}:</b> {}</li>", fmt::join(numbers, ", "), html_text(message));
  return html;
}

}  // namespace

std::string to_html(const SeriesReport& report) {
  const Rows& rows = report.rows;
  const Grade worst = std::ranges::max(rows, {}, &FrameRow::grade).grade;
  const std::string headline = worst == Grade::Good
                                   ? fmt::format("All {} frames look good", rows.size())
                                   : fmt::format("Of {} frames, {} doubtful and {} likely failed", rows.size(),
                                                 std::ranges::count(rows, Grade::Doubtful, &FrameRow::grade),
                                                 std::ranges::count(rows, Grade::Failed, &FrameRow::grade));
  const std::string style = fmt::format("{}\n{}", assets::report_css, assets::series_css);
  using fmt::arg;
  return fmt::format(fmt::runtime(assets::series_html), arg("head", page_head(headline + ": " + rows[0].source, style)),
                     arg("script", assets::series_js), arg("source", html_text(rows[0].source)),
                     arg("reference", report.reference), arg("grade", name_of(worst)), arg("headline", headline),
                     arg("reasons", poor_frame_items(rows)), arg("frames", frame_pages(report)),
                     arg("motion", motion_charts(report)), arg("volumes", volume_charts(report)),
                     arg("command", html_text(shell_line(report.command))), arg("version", version()));
}

}  // namespace voxflow
