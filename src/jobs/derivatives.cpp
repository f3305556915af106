#include "jobs/derivatives.h"

#include <fmt/core.h>

#include "core/geometry/closest_affine.h"
#include "field/jacobian.h"
#include "jobs/transforms.h"

namespace voxflow {
namespace {

DerivativeOptions options_for(const DerivativeInputs& inputs) {
  if (!inputs.removes_affine) return {{}, inputs.window};
  const Named<Affine> affine =
      inputs.affine ? *inputs.affine : Named<Affine>{closest_affine(inputs.field), inputs.field.name};
  if (std::abs(determinant(affine.linear)) > 1e-6) return {affine, inputs.window};
  throw DataError(affine.name, "its affine part flattens space, and cannot be removed");
}

struct LabelStatistics {
  LabelStatistics(Device& device, const DerivativeInputs& inputs) {
    if (!inputs.labels) return;
    labels = on_field_grid(device, *inputs.labels, inputs.field.grid);
    const double voxel_volume = std::abs(determinant(labels->grid.index_to_world().linear));
    const std::vector<std::size_t> voxels = voxels_by_label(*labels);
    table.columns = {"label", "voxels", "volume_mm3"};
    for (std::size_t at = 1; at < voxels.size(); ++at)
      table.rows.push_back({labels->ids[at], static_cast<std::int64_t>(voxels[at]), voxel_volume * voxels[at]});
  }

  /// Adds the first `count` of the mean, the deviation, the least and the greatest to the table, if there are labels.
  void tabulate(const std::string& name, std::span<const float> values, int count) {
    if (!labels) return;
    const std::vector<Moments> moments = moments_by_label(*labels, values);
    const std::array statistics{std::pair{"_mean", &Moments::mean}, std::pair{"_sd", &Moments::deviation},
                                std::pair{"_min", &Moments::least}, std::pair{"_max", &Moments::greatest}};
    for (const auto& [suffix, statistic] : std::span(statistics).first(count)) {
      table.columns.push_back(name + suffix);
      for (std::size_t row = 0; row < table.rows.size(); ++row)
        table.rows[row].emplace_back((moments[row + 1].*statistic)());
    }
  }

  std::optional<LabelMap> labels;
  MeasureTable table;
};

}  // namespace

std::pair<Volume, MeasureTable> measure_jacobian(Device& device, const DerivativeInputs& inputs, bool log,
                                                 const Warn& warn) {
  LabelStatistics statistics(device, inputs);
  const Volume jacobian = jacobian_of(device, inputs.field, {options_for(inputs), log});
  const auto folded =
      std::ranges::count_if(jacobian.voxels(), [&](float value) { return log ? std::isnan(value) : value <= 0; });
  if (folded > 0) {
    warn(fmt::format("{}: folds; the determinant is not positive in {} voxel(s){}", inputs.field.name, folded,
                     log ? ", whose logarithm is NaN" : ""));
  }
  statistics.tabulate(log ? "log_jacobian" : "jacobian", jacobian.voxels(), 4);
  return {jacobian, statistics.table};
}

std::pair<Strain, MeasureTable> measure_strain(Device& device, const DerivativeInputs& inputs, StrainTensor tensor) {
  LabelStatistics statistics(device, inputs);
  const Strain strain = strain_of(device, inputs.field, {options_for(inputs), tensor});
  statistics.tabulate("magnitude", strain.magnitude.voxels(), 4);
  for (int rank = 0; rank < 3; ++rank)
    statistics.tabulate(fmt::format("e{}", rank + 1), strain.principal.plane(rank), 2);
  const std::array entry_names{"xx", "xy", "xz", "yy", "yz", "zz"};
  for (int entry = 0; entry < 6; ++entry) statistics.tabulate(entry_names[entry], strain.tensor.plane(entry), 1);
  return {strain, statistics.table};
}

}  // namespace voxflow
