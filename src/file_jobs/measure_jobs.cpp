#include "file_jobs/measure_jobs.h"

#include <fmt/format.h>

#include <utility>

#include "core/text/spelling.h"
#include "field/points.h"
#include "file_jobs/convert_image.h"
#include "file_jobs/strain_image.h"
#include "io/files/file_fault.h"
#include "io/image/formats.h"
#include "io/image/write.h"
#include "io/points/landmark_pairs.h"
#include "io/transform/chain_entry.h"
#include "io/transform/chain_file.h"
#include "io/transform/transform_file.h"
#include "io/vtk/vtk_image.h"
#include "jobs/evaluate.h"
#include "jobs/field_test.h"
#include "jobs/label_statistics.h"
#include "jobs/transforms.h"

namespace voxflow {
namespace {

Outputs derivative_outputs(const DerivativeJob& job, const FileList& images, const std::filesystem::path& vtk = {}) {
  return measure_outputs(images, {job.table, vtk},
                         {job.field, job.reference, job.affine, job.labels, job.device.tuning_file});
}

Field derivative_field(const DerivativeJob& job, const std::optional<Grid>& grid, const Warn& warn) {
  if (grid && !job.reference.empty()) {
    const Chain chain = read_chain({job.field}, warn);
    check_coverage(chain, *grid, warn);
    return sample_chain(chain, *grid);
  }
  Transform field = read_as_one_on(job.field, grid, setting("reference"), warn);
  if (!std::holds_alternative<Field>(field))
    throw DataError(job.field, "has no grid of its own; name one with " + setting("reference"));
  return std::get<Field>(std::move(field));
}

DerivativeInputs read_derivative_inputs(const DerivativeJob& job, const FileList& images, const Warn& warn) {
  std::optional<Named<LabelMap>> labels;
  if (!job.labels.empty()) labels = read_labels(job.labels, job.labels_reading, warn);
  std::optional<Grid> grid = labels ? std::optional(labels->grid) : std::nullopt;
  if (!job.reference.empty()) grid = read_grid(job.reference, job.reference_reading, warn);
  const Field field = derivative_field(job, grid, warn);
  for (const std::filesystem::path& image : images) check_image_fits(image, {field.grid});
  DerivativeInputs inputs{{field, job.field}, job.removes_affine, {}, job.window, job.gauge};
  inputs.labels = std::move(labels);
  if (job.removes_affine && !job.affine.empty()) {
    const Transform affine = read_as_one(job.affine, warn);
    if (!std::holds_alternative<Affine>(affine))
      throw DataError(job.affine, "holds a field; " + setting("affine") + " takes a linear transform");
    inputs.affine = {std::get<Affine>(affine), job.affine};
  }
  return inputs;
}

std::string publish_table(Outputs& outputs, const DerivativeJob& job, const MeasureTable& table) {
  std::string text = job.labels.empty() ? "" : format_table(table, table_format_for(job.table, job.format));
  if (!job.table.empty()) write_text(outputs, job.table, std::exchange(text, {}));
  outputs.commit();
  return text;
}

EvaluateInputs read_evaluate_inputs(const EvaluateJob& job, const Warn& warn) {
  EvaluateInputs inputs{.chain = read_named_chain(job.transforms, warn), .options = job.options};
  const auto& [fixed, moving] = job.images;
  if (!fixed.empty()) inputs.fixed_grid = read_grid(fixed, job.fixed_reading, warn);
  if (!job.points.fixed.empty()) {
    const auto grid_of = [&](const std::filesystem::path& image, const ReadOptions& reading) {
      return image.empty() ? std::nullopt : std::optional(read_stored_grid(image, reading, warn));
    };
    const PointList first = read_point_list(
        job.points.fixed,
        {job.coordinates, grid_of(fixed, job.fixed_reading), setting("fixed"), slice_of(inputs.chain, true)}, warn);
    const PointList second = read_point_list(
        job.points.moving,
        {job.coordinates, grid_of(moving, job.moving_reading), setting("moving"), slice_of(inputs.chain, false)}, warn);
    inputs.points = {pair_landmarks(first, second, warn), job.points.fixed};
  }
  if (!job.labels.fixed.empty())
    inputs.labels = {read_labels(job.labels.fixed, job.fixed_reading, warn),
                     read_labels(job.labels.moving, job.moving_reading, warn)};
  const bool has_own_grid = !inputs.chain.empty() && std::holds_alternative<Field>(inputs.chain[0]);
  if (!fixed.empty() && !moving.empty()) {
    inputs.images = {Named<Volume>{read_volume(fixed, job.fixed_reading, warn), fixed},
                     {read_volume(moving, job.moving_reading, warn), moving}};
  } else if (!inputs.points && (!moving.empty() || (!fixed.empty() && has_own_grid))) {
    throw UsageError("the similarity needs both " + setting("fixed") + " and " + setting("moving"));
  }
  if (!job.mask.empty()) inputs.mask = read_mask(job.mask, job.fixed_reading, warn);
  if (!job.inverse.empty()) inputs.inverse = read_named_chain({job.inverse}, warn);
  return inputs;
}

/// From the headers alone, so that a misfit among many inputs is found at once. Reading an input repeats its warnings.
std::vector<Named<ImageLayout>> average_layouts(const AverageJob& job, const std::optional<Grid>& reference) {
  const Warn silent = [](const std::string&) {};
  std::vector<Named<ImageLayout>> layouts;
  for (const std::filesystem::path& input : job.inputs) {
    if (is_itk_transform_file(ChainEntry(input).file) && !is_plain_image(input, {})) {
      if (!reference) throw DataError(input, "is a transform file; name the grid for it with " + setting("reference"));
      layouts.push_back({{.grid = *reference, .channels = 3, .quantity = Quantity::vector_lps}, input});
      continue;
    }
    layouts.push_back({naming_file(input, [&] { return ImageLayout(open_image(input, "", silent).header); }), input});
    if (job.reading.spacing) layouts.back().grid = read_grid(input, job.reading, silent);
  }
  return layouts;
}

}  // namespace

std::string run_jacobian(const DerivativeJob& job, bool log, const std::filesystem::path& output, const Warn& warn) {
  Outputs outputs = derivative_outputs(job, {output});
  const DerivativeInputs inputs = read_derivative_inputs(job, {output}, warn);
  Device device(job.device);
  self_test(device, FieldWork::Jacobian);
  const auto [jacobian, table] = measure_jacobian(device, inputs, log, warn);
  if (!output.empty()) write_image(outputs, output, jacobian);
  return publish_table(outputs, job, table);
}

std::string run_strain(const DerivativeJob& job, StrainRequest request, const StrainFiles& files, const Warn& warn,
                       const Warn& note) {
  const std::filesystem::path vtk = has_vtk_image_name(files.tensor) ? files.tensor : "";
  const std::filesystem::path tensor = vtk.empty() ? files.tensor : "";
  const FileList images{tensor, files.principal, files.magnitude, files.cylindrical};
  if (!tensor.empty()) check_image_name(tensor, Content::vectors);
  Outputs outputs = derivative_outputs(job, images, vtk);
  const DerivativeInputs inputs = read_derivative_inputs(job, images, warn);
  request.wants_motion = !vtk.empty();
  Device device(job.device);
  self_test(device, request.wants_motion ? FieldWork::StrainAndJacobian : FieldWork::Strain);
  const MeasuredStrain strain = measure_strain(device, inputs, request, warn);
  if (strain.axis) {
    note(fmt::format("the long axis runs through ({:.4g}) mm along ({:.3f}), in LPS",
                     fmt::join(strain.axis->point.values, ", "), fmt::join(strain.axis->direction.values, ", ")));
  }
  if (!vtk.empty()) write_strain_image(outputs, vtk, strain);
  if (!tensor.empty()) write_image(outputs, tensor, strain.tensor);
  if (!files.principal.empty()) write_image(outputs, files.principal, strain.principal);
  if (!files.magnitude.empty()) write_image(outputs, files.magnitude, strain.magnitude);
  if (!files.cylindrical.empty()) write_image(outputs, files.cylindrical, strain.cylindrical.value());
  return publish_table(outputs, job, strain.table);
}

std::string run_stats(const StatsJob& job, const Warn& warn) {
  Outputs outputs = measure_outputs({}, {job.output}, {job.labels, job.image, job.device.tuning_file});
  const Named<LabelMap> labels = read_labels(job.labels, {.spacing = job.reading.spacing}, warn);
  if (labels.ids.size() == 1) warn(labels.name + ": has only zeros, so the table has no rows");
  MeasureTable table;
  if (job.image.empty()) {
    table = label_volumes(labels);
  } else {
    ReadOptions reading = job.reading;
    reading.on_shear = OnShear::keep;  // So it is interpolated only once.
    const Named<Image> image{read_image(job.image, reading, warn), job.image};
    Device device(job.device);
    if (image.grid != labels.grid) self_test(device, Interpolation::Linear);
    table = label_statistics(device, labels, image, job.percents, warn);
  }
  std::string text = format_table(table, table_format_for(job.output, job.format));
  if (!job.output.empty()) write_text(outputs, job.output, std::exchange(text, {}));
  outputs.commit();
  return text;
}

std::string run_evaluate(const EvaluateJob& job, const Warn& warn) {
  FileList inputs = job.transforms;
  inputs.insert(inputs.end(), {job.inverse, job.mask, job.device.tuning_file});
  for (const FilePair& pair : {job.images, job.points, job.labels})
    inputs.insert(inputs.end(), {pair.fixed, pair.moving});
  Outputs outputs = measure_outputs({}, {job.output}, inputs);
  Evaluation found;
  const Warn warn_once = [&](const std::string& warning) {
    // The fixed image is opened twice.
    if (std::ranges::count(found.warnings, warning) == 0) warn(found.warnings.emplace_back(warning));
  };
  const EvaluateInputs given = read_evaluate_inputs(job, warn_once);
  Device device(job.device);
  // A device that fails gives way to another, which must take the earlier tests too.
  for (int tested = -1; std::exchange(tested, device.info().number) != device.info().number;) {
    if (!given.chain.empty()) self_test(device, FieldWork::Jacobian);
    if (given.labels || given.mask) self_test(device, Interpolation::Nearest);
    if (given.images || given.inverse) self_test(device, FieldWork::Compose);
  }
  found.figures = evaluate(device, given, warn_once);
  std::string text = format_evaluation(found, table_format_for(job.output, job.format));
  if (!job.output.empty()) write_text(outputs, job.output, std::exchange(text, {}));
  outputs.commit();
  return text;
}

AverageInputs open_average_inputs(const AverageJob& job, const std::optional<Grid>& reference, const Warn& warn) {
  ReadOptions reading = job.reading;
  reading.on_shear = job.options.votes ? OnShear::nearest : OnShear::interpolate;
  std::optional<Fusion> fusion;
  if (!job.target.empty()) {
    const auto atlas = [&job, &warn](std::size_t at) {
      return Named<Volume>{read_volume(job.atlases[at], job.reading, warn), job.atlases[at]};
    };
    fusion = Fusion{{read_volume(job.target, job.reference_reading, warn), job.target}, atlas};
  }
  return {job.options,
          average_layouts(job, reference),
          [&job, &warn, reading](std::size_t at) { return read_image(job.inputs[at], reading, warn); },
          [&job, &warn](std::size_t at) { return read_chain({job.inputs[at]}, warn); },
          job.output,
          reference,
          fusion};
}

void run_average(const AverageJob& job, const Warn& warn) {
  FileList inputs = job.inputs;
  inputs.insert(inputs.end(), {job.reference, job.target, job.device.tuning_file});
  inputs.insert(inputs.end(), job.atlases.begin(), job.atlases.end());
  Outputs outputs = measure_outputs({job.output}, {}, inputs);
  std::optional<Grid> reference;
  if (!job.reference.empty()) reference = read_grid(job.reference, job.reference_reading, warn);
  const AverageInputs given = open_average_inputs(job, reference, warn);
  check_image_fits(job.output, {given.reference.value_or(given.layouts[0].grid)});
  Device device(job.device);
  const auto has_other_grid = [&](const ImageLayout& layout) { return layout.grid != given.layouts[0].grid; };
  if (reference || given.fusion || std::ranges::any_of(given.layouts, has_other_grid))
    self_test(device, job.options.votes ? Interpolation::Nearest : Interpolation::Linear);
  write_image(outputs, job.output, average_of(device, given, warn));
  outputs.commit();
}

}  // namespace voxflow
