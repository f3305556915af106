#include "file_jobs/derivative_jobs.h"

#include <fmt/core.h>

#include <utility>

#include "core/geometry/closest_affine.h"
#include "field/jacobian.h"
#include "io/image/write.h"
#include "io/transform/chain_file.h"

namespace voxflow {
namespace {

Affine affine_to_remove(const DerivativeJob& job, const Field& field, const Warn& warn) {
  if (!job.removes_affine) return {};
  const Transform given = job.affine.empty() ? closest_affine(field) : read_as_one(job.affine, warn);
  if (!std::holds_alternative<Affine>(given))
    throw DataError(job.affine, "holds a field; --affine takes a linear transform");
  const Affine affine = std::get<Affine>(given);
  if (!(std::abs(determinant(affine.linear)) > 1e-6))
    throw DataError(job.affine.empty() ? job.field : job.affine,
                    "its affine part flattens space, and cannot be removed");
  return affine;
}

/// The inputs and checked outputs of one job.
struct DerivativeRun {
  DerivativeRun(const DerivativeJob& given, const FileList& images, const Warn& warn)
      : job(given),
        outputs(measure_outputs(images, job.table, {job.field, job.affine, job.labels, job.device.tuning_file})),
        device(job.device) {
    Transform transform = read_as_one(job.field, warn);
    if (!std::holds_alternative<Field>(transform))
      throw DataError(job.field, "has no grid of its own; make a field of it with 'voxflow compose --reference'");
    field = std::get<Field>(std::move(transform));
    options = {affine_to_remove(job, field, warn), job.window};
    if (!job.labels.empty())
      labels = on_field_grid(device, read_labels(job.labels, job.labels_reading, warn), field.grid, job.labels);
  }

  MeasureTable label_volumes() const {
    const double voxel_volume = std::abs(determinant(field.grid.index_to_world().linear));
    const std::vector<std::size_t> voxels = voxels_by_label(*labels);
    MeasureTable volumes{{"label", "voxels", "volume_mm3"}};
    for (std::size_t place = 1; place < voxels.size(); ++place)
      volumes.rows.push_back(
          {labels->ids[place], static_cast<std::int64_t>(voxels[place]), voxel_volume * voxels[place]});
    return volumes;
  }

  /// Adds the first `count` of the mean, the deviation, the least and the greatest to the table, if there are labels.
  void tabulate(const std::string& name, std::span<const float> values, int count) {
    if (!labels) return;
    if (table.columns.empty()) table = label_volumes();
    const std::vector<Moments> moments = moments_by_label(*labels, values);
    const std::array statistics{std::pair{"_mean", &Moments::mean}, std::pair{"_sd", &Moments::deviation},
                                std::pair{"_min", &Moments::least}, std::pair{"_max", &Moments::greatest}};
    for (const auto& [suffix, statistic] : std::span(statistics).first(count)) {
      table.columns.push_back(name + suffix);
      for (std::size_t row = 0; row < table.rows.size(); ++row)
        table.rows[row].emplace_back((moments[row + 1].*statistic)());
    }
  }

  std::string publish() {
    std::string text = labels ? format_table(table, table_format_for(job.table, job.format)) : "";
    if (!job.table.empty()) write_text(outputs, job.table, std::exchange(text, {}));
    outputs.commit();
    return text;
  }

  const DerivativeJob& job;
  Outputs outputs;
  Device device;
  Field field;
  DerivativeOptions options;
  std::optional<LabelMap> labels;
  MeasureTable table;
};

}  // namespace

std::string run_jacobian(const DerivativeJob& job, bool log, const std::filesystem::path& output, const Warn& warn) {
  DerivativeRun run(job, {output}, warn);
  const Volume jacobian = jacobian_of(run.device, run.field, {run.options, log});
  const auto folded =
      std::ranges::count_if(jacobian.voxels(), [&](float value) { return log ? std::isnan(value) : value <= 0; });
  if (folded > 0) {
    warn(fmt::format("{}: folds; the determinant is not positive in {} voxel(s){}", job.field.string(), folded,
                     log ? ", whose logarithm is NaN" : ""));
  }
  if (!output.empty()) write_image(run.outputs, output, jacobian);
  run.tabulate(log ? "log_jacobian" : "jacobian", jacobian.voxels(), 4);
  return run.publish();
}

std::string run_strain(const DerivativeJob& job, StrainTensor tensor, const StrainFiles& files, const Warn& warn) {
  DerivativeRun run(job, {files.tensor, files.principal, files.magnitude}, warn);
  const Strain strain = strain_of(run.device, run.field, {run.options, tensor});
  run.tabulate("magnitude", strain.magnitude.voxels(), 4);
  for (int rank = 0; rank < 3; ++rank) run.tabulate(fmt::format("e{}", rank + 1), strain.principal.plane(rank), 2);
  const std::array entry_names{"xx", "xy", "xz", "yy", "yz", "zz"};
  for (int entry = 0; entry < 6; ++entry) run.tabulate(entry_names[entry], strain.tensor.plane(entry), 1);
  if (!files.tensor.empty()) write_image(run.outputs, files.tensor, strain.tensor);
  if (!files.principal.empty()) write_image(run.outputs, files.principal, strain.principal);
  if (!files.magnitude.empty()) write_image(run.outputs, files.magnitude, strain.magnitude);
  return run.publish();
}

}  // namespace voxflow
