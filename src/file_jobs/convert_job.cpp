#include "file_jobs/convert_job.h"

#include <fmt/core.h>

#include "core/geometry/same_grid.h"
#include "core/text/spelling.h"
#include "file_jobs/measure_inputs.h"
#include "io/image/write.h"
#include "io/transform/chain_entry.h"
#include "io/transform/field_file.h"
#include "io/transform/matrix_file.h"
#include "io/transform/transform_file.h"
#include "io/transform/transformix.h"

namespace voxflow {
namespace {

bool is_matrix_convention(Convention convention) { return traits_of(convention).stored == StoredAs::matrix; }

bool converts_to_linear(const ConvertJob& job) {
  return is_matrix_convention(job.to) || (job.to == Convention::itk && is_transform_name(job.output));
}

void check_conversion_request(const ConvertJob& job) {
  const Convention from = job.from.value_or(Convention::itk);
  if (from == Convention::transformix) {
    throw UsageError("parameter files are not read; `transformix -def all -tp FILE -out .` writes an ITK field");
  }
  const auto require = [](bool is_known, const char* role, Convention convention) {
    if (!is_known) {
      throw UsageError(fmt::format("{0} counts the voxels of the {1} image; name it with {2}",
                                   traits_of(convention).name, role, setting(role)));
    }
  };
  const bool has_fixed = !job.fixed.empty() || job.grids.fixed;
  if (lacks_fixed_grid(from)) require(has_fixed, "fixed", from);
  if (job.to == Convention::flirt) require(has_fixed, "fixed", job.to);
  for (const Convention convention : {from, job.to}) {
    if (traits_of(convention).counts_voxels()) require(!job.moving.empty() || job.grids.moving, "moving", convention);
  }
}

Outputs conversion_outputs(const ConvertJob& job) {
  std::vector outputs{job.output};
  if (job.to == Convention::transformix) {
    outputs.push_back(transformix_field_name(job.output));
  } else if (!converts_to_linear(job)) {
    check_field_name(job.output, job.to);
  }
  return {outputs, {job.input, job.fixed, job.moving}};
}

PairGrids read_conversion_grids(const ConvertJob& job, const Warn& warn) {
  const bool for_fsl =
      traits_of(job.to).space == VectorSpace::fsl || traits_of(job.from.value_or(job.to)).space == VectorSpace::fsl;
  const auto grid_of = [&](const std::filesystem::path& image, const ReadOptions& options,
                           const std::optional<Grid>& known) -> std::optional<Grid> {
    if (image.empty()) return known;
    if (for_fsl) return read_fsl_grid(image, warn);
    const ImageHeader header = read_header(image, options, warn);
    if (header.sheared_grid &&
        (traits_of(job.to).counts_voxels() || traits_of(job.from.value_or(job.to)).counts_voxels()))
      throw DataError(
          image, "its axes are sheared, so a field does not lie on its voxels; resample it with 'voxflow apply' first");
    return header.grid;
  };
  return {grid_of(job.fixed, job.fixed_reading, job.grids.fixed),
          grid_of(job.moving, job.moving_reading, job.grids.moving)};
}

Transform read_conversion_input(const ConvertJob& job, const PairGrids& grids, const Warn& warn) {
  if (!job.from) return read_as_one_on(job.input, grids.fixed, setting("fixed"), warn);
  if (is_matrix_convention(*job.from)) return read_matrix(job.input, *job.from, grids);
  if (!is_itk_transform_file(ChainEntry(job.input).file)) return read_field_as(job.input, job.from, grids, warn);
  if (job.from != Convention::itk && job.from != Convention::slicer) {
    throw DataError(job.input,
                    fmt::format("is not an image or array, as a field in {} is; for a matrix, say {} or {}",
                                traits_of(*job.from).name, setting("from", "aladin"), setting("from", "flirt")));
  }
  return read_as_one_on(job.input, grids.fixed, setting("fixed"), warn);
}

std::filesystem::path input_name(const ConvertJob& job) { return job.input.empty() ? "field" : job.input; }

Field as_field_on_fixed(const ConvertJob& job, Transform transform, const std::optional<Grid>& fixed) {
  if (const auto* const map = std::get_if<Affine>(&transform)) {
    if (!fixed)
      throw UsageError("a linear transform needs a grid to become a field; name the image with " + setting("fixed"));
    Field field(*fixed);
    append_affine(field, *map);
    return field;
  }
  Field& field = std::get<Field>(transform);
  if (const std::string difference = fixed ? grid_difference(field.grid, *fixed) : ""; !difference.empty()) {
    throw DataError(input_name(job),
                    fmt::format("is not on the grid of {}: {}; `voxflow compose --reference` resamples a field",
                                job.fixed.empty() ? "fixed" : job.fixed.string(), difference));
  }
  if (fixed) field.grid.form_codes = fixed->form_codes;
  return std::move(field);
}

void publish_conversion(Outputs& outputs, const ConvertJob& job, const PairGrids& grids, Transform transform,
                        const std::optional<Affine>& alignment, const Warn& warn) {
  if (converts_to_linear(job)) {
    const auto* const map = std::get_if<Affine>(&transform);
    if (map == nullptr) {
      throw DataError(input_name(job),
                      fmt::format("holds a field, and {} can hold only a linear transform", job.output.string()));
    }
    if (job.to == Convention::itk) {
      write_transform(outputs, job.output, *map);
    } else {
      write_matrix(outputs, job.output, *map, job.to, grids);
    }
  } else if (Field field = as_field_on_fixed(job, std::move(transform), grids.fixed);
             job.to == Convention::transformix) {
    write_transformix(outputs, job.output, field, warn);
  } else if (job.to == Convention::itk && alignment) {
    write_aligned_field(outputs, job.output, field, *alignment);
  } else {
    write_field_as(outputs, job.output, std::move(field), job.to, grids.moving);
  }
  outputs.commit();
}

}  // namespace

void run_conversion(const ConvertJob& job, const Warn& warn) {
  check_conversion_request(job);
  Outputs outputs = conversion_outputs(job);
  const PairGrids grids = read_conversion_grids(job, warn);
  publish_conversion(outputs, job, grids, read_conversion_input(job, grids, warn), {}, warn);
}

Transform read_converted(const ConvertJob& job, const Warn& warn) {
  check_conversion_request(job);
  return read_conversion_input(job, read_conversion_grids(job, warn), warn);
}

void write_converted(const ConvertJob& job, Transform transform, const std::optional<Affine>& alignment,
                     const Warn& warn) {
  check_conversion_request(job);
  Outputs outputs = conversion_outputs(job);
  publish_conversion(outputs, job, read_conversion_grids(job, warn), std::move(transform), alignment, warn);
}

}  // namespace voxflow
