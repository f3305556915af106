#include "jobs/apply.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text/spelling.h"
#include "field/reorient.h"
#include "jobs/transforms.h"

namespace voxflow {
namespace {

/// In a label map, most voxels that are not background equal their neighbour.
bool looks_like_labels(const Image& image) {
  return visit_pixel_type(image.type, [&]<typename Pixel>(Pixel) {
    const Pixels pixels = image.volume();
    std::size_t equal = 0;
    std::size_t different = 0;
    for (std::size_t at = 1; at < image.grid.voxels(); at += image.grid.voxels() / 1'000'003 + 1) {
      const Pixel value = pixels.get<Pixel>(at);
      if (value != std::rint(value)) return false;
      if (value != pixels.get<Pixel>(0)) ++(value == pixels.get<Pixel>(at - 1) ? equal : different);
    }
    return equal > 2 * different;
  });
}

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

void warn_of_input(const Named<Image>& input, const ApplyOptions& options, bool chose_interpolation, const Warn& warn) {
  const auto say = [&](const std::string& text) { warn(input.name + ": " + text); };
  if (!chose_interpolation && looks_like_labels(input))
    say("looks like a label map, which linear interpolation damages; see " + setting("interpolation", "label"));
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

}  // namespace voxflow
