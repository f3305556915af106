#include "jobs/apply.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text/spelling.h"
#include "field/preserve_mass.h"
#include "field/reorient.h"
#include "jobs/label_likeness.h"
#include "jobs/transforms.h"

namespace voxflow {
namespace {

bool has_missing_values(const Image& image) {
  return !is_integer(image.type) && visit_pixel_type(image.type, [&]<typename Pixel>(Pixel) {
    const Pixels all{image.data.get(), image.type};
    const std::size_t count = image.values();
    for (std::size_t at = 0; at < count; ++at) {
      if (!std::isfinite(all.get<Pixel>(at))) return true;
    }
    return false;
  });
}

}  // namespace

void state_quantity(Image& image, Quantity quantity) {
  if (quantity == image.quantity) return;
  image.quantity = quantity;
  image.measurement_frame = {};
  if (!is_tensor(quantity) || quantity == Quantity::tensor_mrtrix) image.tensor_rows = TensorRows::none;
}

Interpolation default_interpolation(const Named<Image>& input, const Warn& warn) {
  if (is_label_map(input)) {
    warn(fmt::format("{}: looks like a label map, so its values are not blended; {} confirms that, and {} blends them",
                     input.name, setting("interpolation", "label"), setting("interpolation", "linear")));
    return Interpolation::Label;
  }
  if (has_flat_regions(input)) {
    warn(fmt::format("{}: may be a label map, which linear interpolation damages; see {}", input.name,
                     setting("interpolation", "label")));
  }
  return Interpolation::Linear;
}

void warn_of_input(const Named<Image>& input, const ApplyOptions& options, const Warn& warn) {
  const auto say = [&](const std::string& text) { warn(input.name + ": " + text); };
  if (!options.fill && !copies_values(options.interpolation) && has_missing_values(input))
    say("has NaN or infinite voxels, which become its background; " + setting("fill", "nan") + " keeps them missing");
  if (input.quantity == Quantity::unstated &&
      (input.holds_vectors() || (input.channels == 6 && !is_integer(input.type))))
    say("does not say that its channels are vectors or tensors, so they are not turned; see " + setting("quantity"));
}

std::string clipping_warning(const std::string& name, std::size_t count, PixelType type) {
  return fmt::format("{}: {} value(s) do not fit {}; they are clipped or rounded, and NaN becomes 0 in integers", name,
                     count, name_of(type));
}

Applied apply_to(Device& device, const Chain& chain, Named<Image> input, const Grid& grid, const ApplyOptions& options,
                 const Warn& warn, std::optional<Quantity> wanted) {
  const bool turns = is_directed(input.quantity);
  if (turns && !can_reorient(input)) {
    throw DataError(
        input.name,
        fmt::format("has {} frame(s) of {} channel(s), which cannot be turned as {}; {} moves them as they are",
                    input.frames, input.channels, name_of(input.quantity), setting("quantity", "scalars")));
  }
  check_coverage(chain, grid, warn);
  // What was not turned must not pass for vectors afterwards.
  if (!turns) input.quantity = Quantity::scalars;
  Applied applied = turns ? apply_and_reorient(device, chain, input, grid, options, wanted.value_or(input.quantity))
                          : apply_chain(device, chain, input, grid, options);
  // A spline overshoots the input's own range as a matter of course.
  if (applied.clipped > 0 && (applied.image.type != input.type || turns))
    warn(clipping_warning(input.name, applied.clipped, applied.image.type));
  return applied;
}

Applied apply_preserving_mass(Device& device, const Chain& chain, Named<Image> input, const Grid& grid,
                              const ApplyOptions& options, const Warn& warn) {
  if (options.interpolation == Interpolation::Label) {
    throw UsageError(fmt::format("{} would scale the ids; give it or {}", setting("preserve_mass"),
                                 setting("interpolation", "label")));
  }
  if (is_directed(input.quantity)) {
    throw DataError(input.name,
                    fmt::format("holds {}, but {} is for densities; {} takes each channel for one",
                                name_of(input.quantity), setting("preserve_mass"), setting("quantity", "scalars")));
  }
  check_coverage(chain, grid, warn);
  input.quantity = Quantity::scalars;
  const AppliedDensity applied = apply_to_density(device, chain, input, grid, options);
  if (applied.clipped > 0) warn(clipping_warning(input.name, applied.clipped, applied.image.type));
  if (applied.folds) warn(input.name + ": the transform folds, and the mass there counts several times");
  if (applied.meets_input && std::abs(applied.kept_share - 1) > 0.01) {
    warn(fmt::format("{}: the output has {:.1f}% of its mass; {}, or its details are too fine for this deformation",
                     input.name, 100 * applied.kept_share,
                     applied.kept_share < 1 ? "the rest lies beyond the output's grid"
                                            : "voxels at the border reach beyond its edge"));
  }
  return {applied.image, applied.clipped, applied.meets_input};
}

}  // namespace voxflow
