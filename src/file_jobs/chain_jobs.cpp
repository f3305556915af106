#include "file_jobs/chain_jobs.h"

#include <fmt/core.h>

#include <cmath>

#include "core/geometry/overlap.h"
#include "core/landmarks.h"
#include "core/text/spelling.h"
#include "field/compose.h"
#include "file_jobs/convert_image.h"
#include "file_jobs/measure_inputs.h"
#include "io/files/file_fault.h"
#include "io/image/nifti/nifti.h"
#include "io/image/write.h"
#include "io/transform/chain_entry.h"
#include "io/transform/chain_file.h"
#include "io/transform/transform_file.h"
#include "jobs/apply.h"
#include "jobs/field_test.h"
#include "jobs/transforms.h"

namespace voxflow {
namespace {

Outputs chain_output(const ChainJob& job, const std::filesystem::path& input = {}) {
  if (!input.empty() || !is_transform_name(job.output))
    check_image_name(job.output, input.empty() ? Content::vectors : Content::scalars);
  std::vector<std::filesystem::path> inputs = job.transforms;
  inputs.insert(inputs.end(), {job.reference, job.device.tuning_file, input});
  return {{job.output}, inputs};
}

ReadOptions with_slices(ReadOptions reading, std::optional<int> slices) {
  reading.slices = slices;
  return reading;
}

/// As far as the chain tells.
std::optional<int> output_slices(const Chain& chain) {
  if (chain.empty()) return std::nullopt;
  if (const Field* field = std::get_if<Field>(&chain.front())) return field->grid.size[2];
  return is_two_dimensional(chain) ? std::optional(1) : std::nullopt;
}

std::optional<Grid> read_reference(const ChainJob& job, const Chain& chain, const Warn& warn) {
  if (job.reference.empty()) return std::nullopt;
  return read_grid(job.reference, with_slices(job.reference_reading, output_slices(chain)), warn);
}

Affine linear_output(const ChainJob& job, const Chain& chain) {
  if (const std::optional<Affine> total = as_affine(chain)) return *total;
  throw DataError(job.output, "holds only linear transforms; a field's name must end in " + written_endings());
}

Grid apply_grid(const ApplyJob& job, const Named<Chain>& chain, const Warn& warn) {
  const std::optional<Grid> reference = read_reference(job.chain, chain, warn);
  if (!chain.empty()) return output_grid(chain, reference);
  if (std::error_code unknown; exists(ChainEntry(job.input).file, unknown) && !is_plain_image(job.input, job.reading)) {
    const std::string doubt = job.input.string() + " may be a transform";
    if (!reference)
      throw UsageError(
          fmt::format("{}; name the INPUT after it, or the grid for it with {}", doubt, setting("reference")));
    warn(doubt + ", but as nothing follows it, it is itself resampled");
  }
  if (reference) return *reference;
  return read_grid(job.input, job.reading, [](const std::string&) {});
}

/// The input and the reference each tell whether the other's doubtful channels are slices.
Image read_beside_reference(const ApplyJob& job, const Chain& chain, int slices, const Warn& warn) {
  const bool is_flat = !chain.empty() && is_two_dimensional(chain);
  ReadOptions reading = with_slices(job.reading, is_flat || slices > 1 ? std::optional(slices) : std::nullopt);
  reading.on_shear = OnShear::keep;  // So it is interpolated only once.
  Image input = read_image(job.input, reading, warn);
  if (is_flat && input.grid.size[2] > slices && !job.chain.reference.empty())
    read_grid(job.chain.reference, with_slices(job.chain.reference_reading, input.grid.size[2]), {});
  return input;
}

Image read_apply_input(const ApplyJob& job, const Chain& chain, const Grid& grid, const Warn& warn) {
  Image input = read_beside_reference(job, chain, grid.size[2], warn);
  if (job.quantity) state_quantity(input, *job.quantity);
  return input;
}

/// Whether it may be a field that is neither in ITK's convention nor in one that the output can state.
bool loses_convention(const ApplyJob& job, const Image& input) {
  if (!is_directed(input.quantity) || !input.holds_vectors() || input.measurement_frame != Mat3{}) return false;
  const ImageHeader header = naming_file(
      job.input, [&] { return open_image(job.input, job.reading.series_uid, [](const std::string&) {}).header; });
  return !header.foreign_vectors.empty() &&
         (input.quantity == Quantity::vector_lps || input.quantity == Quantity::vector_ras);
}

}  // namespace

Quantity output_quantity(const Image& input, const std::filesystem::path& output) {
  if (input.channels == 1 || has_nifti_name(output)) return input.quantity;
  return is_tensor(input.quantity) ? Quantity::tensor_lps : Quantity::vector_lps;
}

void run_apply(const ApplyJob& job, const Warn& warn) {
  Outputs outputs = chain_output(job.chain, job.input);
  const Named<Chain> chain = read_named_chain(job.chain.transforms, warn);
  const Grid grid = apply_grid(job, chain, warn);
  const Named<Image> input{read_apply_input(job, chain, grid, warn), job.input};
  ImageLayout layout = input;
  layout.grid = grid;
  layout.type = job.options.type.value_or(job.preserves_mass ? PixelType::float32 : input.type);
  if (!is_directed(layout.quantity)) layout.quantity = Quantity::scalars;
  check_image_fits(job.chain.output, layout);
  ApplyOptions options = job.options;
  if (!job.chose_interpolation && !job.preserves_mass) options.interpolation = default_interpolation(input, warn);
  warn_of_input(input, options, warn);
  if (!job.quantity && loses_convention(job, input))
    warn(input.name +
         ": its vectors are not marked as ITK's, but the output's are; if it is a field, use 'voxflow convert' first");
  Device device(job.chain.device);
  if (job.preserves_mass) {
    self_test(device, DensityWork{options.interpolation});
  } else {
    self_test(device, options.interpolation);
  }
  const Applied applied = job.preserves_mass ? apply_preserving_mass(device, chain, input, grid, options, warn)
                                             : apply_to(device, chain, input, grid, options, warn,
                                                        output_quantity(input, job.chain.output));
  if (!applied.meets_input) {
    throw DataError(
        job.input,
        fmt::format("spans {}, and no voxel of the output arrives there; it must lie in the moving volume's space",
                    describe_extent(input.grid)));
  }
  write_image(outputs, job.chain.output, applied.image);
  outputs.commit();
}

void run_compose(const ChainJob& job, const Warn& warn) {
  Outputs outputs = chain_output(job);
  const Named<Chain> chain = read_named_chain(job.transforms, warn);
  if (is_transform_name(job.output)) {
    write_transform(outputs, job.output, linear_output(job, chain));
  } else {
    const Grid grid = output_grid(chain, read_reference(job, chain, warn));
    check_coverage(chain, grid, warn);
    check_image_fits(job.output, {grid});
    Device device(job.device);
    self_test(device, FieldWork::Compose);
    write_image(outputs, job.output, compose_chain(device, chain, grid));
  }
  outputs.commit();
}

void run_invert(const ChainJob& job, const Warn& warn) {
  Outputs outputs = chain_output(job);
  const Named<Chain> chain = read_named_chain(job.transforms, warn);
  if (is_transform_name(job.output)) {
    write_transform(outputs, job.output, inverse(linear_output(job, chain)));
  } else {
    const std::optional<Grid> reference = read_reference(job, chain, warn);
    check_image_fits(job.output, {output_grid(chain, reference)});
    Device device(job.device);
    self_test(device, FieldWork::Invert);
    write_image(outputs, job.output, invert_chain(device, chain, reference, warn));
  }
  outputs.commit();
}

PointsOutcome move_point_file(const PointsJob& job, const Warn& warn) {
  std::vector<std::filesystem::path> inputs = job.transforms;
  inputs.insert(inputs.end(), {job.input, job.fixed, job.moving});
  Outputs outputs({job.output}, inputs);

  const auto grid_on = [&](bool is_fixed) {
    const std::filesystem::path& image = is_fixed ? job.fixed : job.moving;
    const ReadOptions& reading = is_fixed ? job.fixed_reading : job.moving_reading;
    return image.empty() ? std::nullopt : std::optional(read_stored_grid(image, reading, warn));
  };
  const auto setting_of = [](bool is_fixed) { return setting(is_fixed ? "fixed" : "moving"); };
  const Chain chain = read_chain(job.transforms, warn);
  PointList list = read_point_list(
      job.input,
      {job.coordinates, grid_on(job.from_fixed), setting_of(job.from_fixed), slice_to_move_in(chain, job.from_fixed)},
      warn);
  const PointWriting writing{job.output_coordinates, grid_on(!job.from_fixed), setting_of(!job.from_fixed), job.format};

  list.points = move_points(chain, {list.points, job.input}, job.from_fixed, warn);
  const Coordinates written = write_point_list(outputs, job.output, list, writing, warn);
  outputs.commit();
  return {static_cast<std::size_t>(std::ranges::count_if(list.points, is_placed)), written};
}

}  // namespace voxflow
