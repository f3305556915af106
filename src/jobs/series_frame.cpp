#include "jobs/series_frame.h"

#include <cmath>

#include "core/geometry/overlap.h"
#include "field/measure/label_map.h"
#include "jobs/register.h"
#include "solver/options/option_table.h"

namespace voxflow {
Displacements displacements_in(const Field& field) {
  const auto& [x, y, z] = field.components();
  Displacements lengths;
  for (std::size_t voxel = 0; voxel < x.size(); ++voxel) {
    const double length = std::sqrt(x[voxel] * x[voxel] + y[voxel] * y[voxel] + z[voxel] * z[voxel]);
    lengths = {lengths.mean + length / static_cast<double>(x.size()), std::max(lengths.greatest, length)};
  }
  return lengths;
}

std::vector<int> outward_order(int count, int reference) {
  std::vector<int> order(count);
  for (int step = 0; step < count; ++step) order[step] = reference + step < count ? reference + step : count - 1 - step;
  return order;
}

std::pair<Registration, FrameRow> track_frame(Tracker& tracker, int offset, const Named<ChannelVolumes>& frame,
                                              const std::string& mask_name, const Warn& warn) {
  std::vector<std::string> warnings;
  const Warn record = [&](const std::string& warning) { warn(warnings.emplace_back(warning)); };
  if (offset == -1) tracker.turn_back();
  Registration result;
  naming_inputs(
      {std::vector(1 + frame.further.size(), std::array{frame.name, frame.name}), {mask_name, ""}, frame.name},
      [&] { result = offset == 0 ? tracker.stay() : tracker.follow(frame, record, frame.further); });
  const Verdict verdict = judge_run({{}, {}, option_values(result.options), result.summary, warnings, {}});
  FrameRow row{.summary = result.summary, .grade = verdict.grade};
  if (verdict.grade != Grade::Good) row.messages = verdict.reasons;
  row.messages.insert(row.messages.end(), warnings.begin(), warnings.end());
  return {std::move(result), row};
}

Applied corrected_frame(Device& device, const Image& frame, bool is_reference, const Field& field,
                        ApplyOptions options) {
  if (is_reference && !frame.padding) return {frame};
  if (is_reference) options.interpolation = Interpolation::Nearest;
  return apply_chain(device, is_reference ? Chain() : Chain{field}, frame, field.grid, options);
}

void check_series_labels(const Named<Image>& labels, const Grid& reference) {
  to_label_map(labels, labels.name);
  if (!overlap(reference, labels.grid, {})) throw DataError(labels.name, "lies outside the reference frame");
}

std::pair<Image, std::vector<LabelVolume>> carried_labels(Device& device, const Named<Image>& labels,
                                                          const Field& inverse) {
  const Image carried = apply_chain(device, {inverse}, labels, inverse.grid, {Interpolation::Label}).image;
  const LabelMap map = to_label_map(carried, labels.name);
  const std::vector<std::size_t> counts = voxels_by_label(map);
  const double voxel_millilitres = map.grid.voxel_volume() / 1000;
  std::vector<LabelVolume> volumes;
  for (std::size_t at = 1; at < counts.size(); ++at)
    volumes.push_back({map.ids[at], voxel_millilitres * static_cast<double>(counts[at])});
  return {carried, volumes};
}

}  // namespace voxflow
