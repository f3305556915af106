#include "jobs/derivatives.h"

#include <fmt/core.h>

#include "core/geometry/closest_affine.h"
#include "field/jacobian.h"
#include "field/points.h"
#include "jobs/label_statistics.h"
#include "jobs/transforms.h"

namespace voxflow {
namespace {

DerivativeOptions options_for(const DerivativeInputs& inputs, const Warn& warn) {
  if (inputs.window > 0 && inputs.gauge > 0)
    throw UsageError(fmt::format("give either {} or {}", setting("smooth"), setting("gauge")));
  if (const double least = 2 * inputs.field.grid.finest_spacing(); inputs.gauge > 0 && inputs.gauge < 0.999 * least) {
    warn(fmt::format("{}: a difference spans two voxels, or {:g} mm, so the gauge is longer than the {:g} mm asked for",
                     inputs.field.name, least, inputs.gauge));
  }
  if (!inputs.removes_affine) return {{}, inputs.window, inputs.gauge};
  const Named<Affine> affine =
      inputs.affine ? *inputs.affine : Named<Affine>{closest_affine(inputs.field), inputs.field.name};
  if (std::abs(determinant(affine.linear)) > 1e-6) return {affine, inputs.window, inputs.gauge};
  throw DataError(affine.name, "its affine part flattens space, and cannot be removed");
}

struct LabelStatistics {
  LabelStatistics(Device& device, const DerivativeInputs& inputs) {
    if (!inputs.labels) return;
    labels = on_field_grid(device, *inputs.labels, inputs.field.grid);
    table = label_volumes(*labels);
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
  const Volume jacobian = jacobian_of(device, inputs.field, {options_for(inputs, warn), log});
  const auto folded =
      std::ranges::count_if(jacobian.voxels(), [&](float value) { return log ? std::isnan(value) : value <= 0; });
  if (folded > 0) {
    warn(fmt::format("{}: folds; the determinant is not positive in {} voxel(s){}", inputs.field.name, folded,
                     log ? ", whose logarithm is NaN" : ""));
  }
  statistics.tabulate(log ? "log_jacobian" : "jacobian", jacobian.voxels(), 4);
  return {jacobian, statistics.table};
}

MeasuredStrain measure_strain(Device& device, const DerivativeInputs& inputs, const StrainRequest& request,
                              const Warn& warn) {
  std::optional<LongAxis> axis;
  if (!request.myocardium.empty()) {
    if (!inputs.labels) throw UsageError(fmt::format("{} needs {}", setting("myocardium"), setting("labels")));
    axis = long_axis_of(*inputs.labels, request.myocardium);
  }
  LabelStatistics statistics(device, inputs);
  const DerivativeOptions options = options_for(inputs, warn);
  MeasuredStrain strain{strain_of(device, inputs.field, {options, request.tensor})};
  statistics.tabulate("magnitude", strain.magnitude.voxels(), 4);
  for (int rank = 0; rank < 3; ++rank)
    statistics.tabulate(fmt::format("e{}", rank + 1), strain.principal.plane(rank), 2);
  const std::array entry_names{"xx", "xy", "xz", "yy", "yz", "zz"};
  for (int entry = 0; entry < 6; ++entry) statistics.tabulate(entry_names[entry], strain.tensor.plane(entry), 1);
  if (axis) {
    strain.axis = axis;
    strain.cylindrical = cylindrical_strain(strain.tensor, *axis);
    for (int frame = 0; frame < 3; ++frame)
      statistics.tabulate(cylindrical_names[frame], strain.cylindrical->plane(frame), 2);
  }
  if (request.wants_motion) {
    const Field& field = inputs.field;
    strain.displacement = inputs.removes_affine ? sample_chain({field, inverse(options.removed)}, field.grid) : field;
    strain.jacobian = jacobian_of(device, field, {options});
  }
  strain.table = std::move(statistics.table);
  strain.labels = std::move(statistics.labels);
  return strain;
}

}  // namespace voxflow
