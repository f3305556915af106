#include "file_jobs/chain_jobs.h"

#include <fmt/core.h>

#include <cmath>

#include "core/geometry/closest_affine.h"
#include "core/geometry/overlap.h"
#include "field/compose.h"
#include "field/invert.h"
#include "field/reorient.h"
#include "file_jobs/apply_warnings.h"
#include "io/image/nifti/nifti.h"
#include "io/image/write.h"
#include "io/transform/chain_file.h"
#include "io/transform/transform_file.h"

namespace voxflow {
namespace {

Outputs chain_output(const ChainJob& job, const std::filesystem::path& input = {}) {
  if (!input.empty() || !is_transform_name(job.output)) check_image_name(job.output);
  std::vector<std::filesystem::path> inputs = job.transforms;
  inputs.insert(inputs.end(), {job.reference, job.device.tuning_file, input});
  return {{job.output}, inputs};
}

/// Whether its fields have one slice, and its linear transforms leave z alone.
bool is_two_dimensional(const Chain& chain) {
  return std::ranges::all_of(chain, [](const Transform& step) {
    if (const Field* field = std::get_if<Field>(&step)) return field->grid.size[2] == 1;
    const auto& map = std::get<Affine>(step);
    return norm(map.linear[2] - Vec3(0, 0, 1)) + std::abs(map.offset[2]) < 1e-6;
  });
}

ReadOptions with_slices(ReadOptions reading, std::optional<int> slices) {
  reading.slices = slices;
  return reading;
}

/// As far as the chain tells.
std::optional<int> output_slices(const Chain& chain) {
  if (const Field* field = std::get_if<Field>(&chain.front())) return field->grid.size[2];
  return is_two_dimensional(chain) ? std::optional(1) : std::nullopt;
}

Grid output_grid(const ChainJob& job, const Chain& chain, const Warn& warn) {
  if (!job.reference.empty())
    return read_grid(job.reference, with_slices(job.reference_reading, output_slices(chain)), warn);
  if (const Field* field = std::get_if<Field>(&chain.front())) return field->grid;
  throw UsageError(job.transforms.front().string() + " has no grid of its own; name the output's with --reference");
}

/// How far `index` lies beyond the outermost voxels, as a share of the grid's size; a voxel is allowed for.
double share_beyond(const Size3& size, const Vec3& index) {
  double share = 0;
  for (int axis = 0; axis < 3; ++axis)
    share = std::max({share, (-1 - index[axis]) / size[axis], index[axis] / size[axis] - 1});
  return share;
}

double greatest_share_beyond(const Grid& grid, const Affine& map, const Grid& other) {
  double share = 0;
  for (int corner = 0; corner < 8; ++corner) {
    const Vec3 index((corner & 1) * (grid.size[0] - 1), (corner >> 1 & 1) * (grid.size[1] - 1),
                     (corner >> 2) * (grid.size[2] - 1));
    share = std::max(share, share_beyond(other.size, (other.world_to_index() * map * grid.index_to_world())(index)));
  }
  return share;
}

/// A field that is used far from its grid most likely stands at the wrong place in the chain.
void check_coverage(const Chain& chain, const Grid& grid, const Warn& warn) {
  Affine so_far;
  for (const Transform& transform : chain) {
    const Field* field = std::get_if<Field>(&transform);
    const auto number = &transform - chain.data() + 1;
    if (field != nullptr && !overlap(grid, field->grid, so_far)) {
      throw DataError(fmt::format(
          "transform {} spans {}, and the output's voxels arrive outside it; check the order and --reference", number,
          describe_extent(field->grid)));
    }
    if (field != nullptr && number == 1 && greatest_share_beyond(grid, {}, field->grid) > 0)
      warn("the reference reaches beyond the first field, where its border's displacement stands in");
    so_far = (field != nullptr ? closest_affine(*field) : std::get<Affine>(transform)) * so_far;
  }
}

Affine linear_chain(const ChainJob& job, const Chain& chain) {
  Affine total;
  for (const Transform& transform : chain) {
    const Affine* step = std::get_if<Affine>(&transform);
    if (step == nullptr)
      throw DataError(job.output, "holds only linear transforms; a field's name must end in " + written_endings());
    total = *step * total;
  }
  return total;
}

Field inverse_of_chain(const ChainJob& job, Chain chain, const Warn& warn) {
  const Grid grid = output_grid(job, chain, warn);
  Device device(job.device);
  const auto first_field =
      std::ranges::find_if(chain, [](const Transform& step) { return std::holds_alternative<Field>(step); });
  if (first_field == chain.end()) return compose_chain(device, {inverse(linear_chain(job, chain))}, grid);
  if (first_field != chain.begin())
    throw DataError(job.transforms[0],
                    "starts with a linear transform; make one field of it with 'voxflow compose' first");
  Field& field = std::get<Field>(chain.front());
  if (chain.size() > 1) field = compose_chain(device, chain, field.grid);
  if (job.reference.empty() && greatest_share_beyond(grid, closest_affine(field), grid) > 0.2)
    warn("the field leads far off its own grid, on which the inverse lies; name the moving volume with --reference");
  Inversion inversion = invert_field(device, field, grid);
  if (inversion.worst_error > 0.05) {
    warn(fmt::format("{}: has no exact inverse, as it folds; the worst voxel is off by {:.2f} voxels",
                     job.transforms[0].string(), inversion.worst_error));
  }
  return std::move(inversion.field);
}

/// The input and the reference each tell whether the other's doubtful channels are slices.
Image read_beside_reference(const ApplyJob& job, const Chain& chain, int slices, const Warn& warn) {
  const bool is_flat = is_two_dimensional(chain);
  Image input = read_image(
      job.input, with_slices(job.reading, is_flat || slices > 1 ? std::optional(slices) : std::nullopt), warn);
  if (is_flat && input.grid.size[2] > slices && !job.chain.reference.empty())
    read_grid(job.chain.reference, with_slices(job.chain.reference_reading, input.grid.size[2]), {});
  return input;
}

Image read_apply_input(const ApplyJob& job, const Chain& chain, const Grid& grid, const Warn& warn) {
  Image input = read_beside_reference(job, chain, grid.size[2], warn);
  if (job.quantity && job.quantity != input.quantity) {
    input.quantity = *job.quantity;
    input.measurement_frame = {};
    if (!is_tensor(input.quantity) || input.quantity == Quantity::tensor_mrtrix) input.tensor_rows = TensorRows::none;
  }
  if (is_directed(input.quantity) && !can_reorient(input)) {
    throw DataError(job.input, fmt::format("has {} frame(s) of {} channel(s), which cannot be turned as {}; "
                                           "--quantity scalars moves them as they are",
                                           input.frames, input.channels, name_of(input.quantity)));
  }
  return input;
}

/// ITK and its users take the channels of MetaImage and NRRD as LPS, whatever the header says.
Quantity output_quantity(const Image& input, const std::filesystem::path& output) {
  if (input.channels == 1 || has_nifti_name(output)) return input.quantity;
  return is_tensor(input.quantity) ? Quantity::tensor_lps : Quantity::vector_lps;
}

Applied apply_to_input(const ApplyJob& job, const Chain& chain, Image input, const Grid& grid) {
  Device device(job.chain.device);
  if (is_directed(input.quantity))
    return apply_and_reorient(device, chain, input, grid, job.options, output_quantity(input, job.chain.output));
  // What was not turned must not pass for vectors afterwards.
  input.quantity = Quantity::scalars;
  return apply_chain(device, chain, input, grid, job.options);
}

}  // namespace

void run_apply(const ApplyJob& job, const Warn& warn) {
  Outputs outputs = chain_output(job.chain, job.input);
  const Chain chain = read_chain(job.chain.transforms, warn);
  const Grid grid = output_grid(job.chain, chain, warn);
  const Image input = read_apply_input(job, chain, grid, warn);
  check_coverage(chain, grid, warn);
  doubt_apply_input(job, input, warn);
  const Applied applied = apply_to_input(job, chain, input, grid);
  if (!applied.meets_input) {
    throw DataError(
        job.input,
        fmt::format("spans {}, and no voxel of the output arrives there; it must lie in the moving volume's space",
                    describe_extent(input.grid)));
  }
  // A spline overshoots the input's own range as a matter of course.
  if (applied.clipped > 0 && (applied.image.type != input.type || is_directed(input.quantity)))
    warn(fmt::format("{}: has values that do not fit {}; they are clipped or rounded", job.input.string(),
                     name_of(applied.image.type)));
  write_image(outputs, job.chain.output, applied.image);
  outputs.commit();
}

void run_compose(const ChainJob& job, const Warn& warn) {
  Outputs outputs = chain_output(job);
  const Chain chain = read_chain(job.transforms, warn);
  if (is_transform_name(job.output)) {
    write_transform(outputs, job.output, linear_chain(job, chain));
  } else {
    const Grid grid = output_grid(job, chain, warn);
    check_coverage(chain, grid, warn);
    Device device(job.device);
    write_image(outputs, job.output, compose_chain(device, chain, grid));
  }
  outputs.commit();
}

void run_invert(const ChainJob& job, const Warn& warn) {
  Outputs outputs = chain_output(job);
  Chain chain = read_chain(job.transforms, warn);
  if (is_transform_name(job.output)) {
    write_transform(outputs, job.output, inverse(linear_chain(job, chain)));
  } else {
    write_image(outputs, job.output, inverse_of_chain(job, std::move(chain), warn));
  }
  outputs.commit();
}

}  // namespace voxflow
