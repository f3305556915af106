#include "jobs/series_frame.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/geometry/overlap.h"
#include "field/measure/label_map.h"
#include "jobs/register.h"
#include "solver/options/option_table.h"

namespace voxflow {
namespace {

Displacements displacements_of(const Field& field) {
  const auto& [x, y, z] = field.components();
  Displacements lengths;
  for (std::size_t voxel = 0; voxel < x.size(); ++voxel) {
    const double length = std::sqrt(x[voxel] * x[voxel] + y[voxel] * y[voxel] + z[voxel] * z[voxel]);
    lengths = {lengths.mean + length / static_cast<double>(x.size()), std::max(lengths.greatest, length)};
  }
  return lengths;
}

/// The mean is over the centres of a few cells, and the greatest lies in a corner.
Displacements displacements_under(const Affine& map, const Grid& grid) {
  constexpr int cells = 12;
  const Affine displacement = displacement_on(grid, map);
  const Mat3 extent = Mat3::diagonal(Vec3(grid.size[0] - 1, grid.size[1] - 1, grid.size[2] - 1));
  Displacements lengths;
  for (int z = 0; z < cells; ++z) {
    for (int y = 0; y < cells; ++y) {
      for (int x = 0; x < cells; ++x)
        lengths.mean += norm(displacement(1.0 / cells * (extent * Vec3(x + 0.5, y + 0.5, z + 0.5))));
    }
  }
  lengths.mean /= cells * cells * cells;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 index = extent * Vec3(corner & 1, (corner >> 1) & 1, corner >> 2);
    lengths.greatest = std::max(lengths.greatest, norm(displacement(index)));
  }
  return lengths;
}

}  // namespace

Displacements displacements_in(const Transform& motion, const Grid& grid) {
  const auto* const map = std::get_if<Affine>(&motion);
  return map != nullptr ? displacements_under(*map, grid) : displacements_of(std::get<Field>(motion));
}

int offset_from(int reference, int frame, int count, bool is_cyclic) {
  if (!is_cyclic) return frame - reference;
  const int ahead = (frame - reference + count) % count;
  return ahead <= count / 2 ? ahead : ahead - count;
}

std::vector<int> outward_order(int count, int reference, bool is_cyclic) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int frame) {
    const int offset = offset_from(reference, frame, count, is_cyclic);
    return offset >= 0 ? offset : count - offset;
  });
  return order;
}

Registration naming_frame(const Named<ChannelVolumes>& frame, const std::string& mask_name,
                          const std::function<Registration()>& solve) {
  Registration result;
  naming_inputs(
      {std::vector(1 + frame.further.size(), std::array{frame.name, frame.name}), {mask_name, ""}, frame.name},
      [&] { result = solve(); });
  return result;
}

FrameRow judged_row(const Registration& result, const std::vector<std::string>& warnings) {
  const Verdict verdict = judge_run({{}, {}, option_values(result.options), result.summary, warnings, {}});
  FrameRow row{.summary = result.summary, .grade = verdict.grade};
  if (verdict.grade != Grade::Good) row.messages = verdict.reasons;
  row.messages.insert(row.messages.end(), warnings.begin(), warnings.end());
  return row;
}

Applied corrected_frame(Device& device, const Image& frame, bool is_reference, const Transform& motion,
                        const Grid& grid, ApplyOptions options) {
  if (is_reference && !frame.padding) return {frame};
  if (is_reference) options.interpolation = Interpolation::Nearest;
  return apply_chain(device, is_reference ? Chain() : Chain{motion}, frame, grid, options);
}

void check_series_labels(const Named<Image>& labels, const Grid& reference) {
  to_label_map(labels, labels.name);
  if (!overlap(reference, labels.grid, {})) throw DataError(labels.name, "lies outside the reference frame");
}

std::pair<Image, std::vector<LabelVolume>> carried_labels(Device& device, const Named<Image>& labels,
                                                          const Chain& chain, const Grid& grid) {
  const Image carried = apply_chain(device, chain, labels, grid, {Interpolation::Label}).image;
  const LabelMap map = to_label_map(carried, labels.name);
  const std::vector<std::size_t> counts = voxels_by_label(map);
  const double voxel_millilitres = map.grid.voxel_volume() / 1000;
  std::vector<LabelVolume> volumes;
  for (std::size_t at = 1; at < counts.size(); ++at)
    volumes.push_back({map.ids[at], voxel_millilitres * static_cast<double>(counts[at])});
  return {carried, volumes};
}

}  // namespace voxflow
