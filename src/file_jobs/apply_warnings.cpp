#include "file_jobs/apply_warnings.h"

#include <cmath>

#include "io/files/file_fault.h"
#include "io/image/formats.h"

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

/// Whether it may be a field that is neither in ITK's convention nor in one that the output can state.
bool loses_convention(const ApplyJob& job, const Image& input) {
  if (!is_directed(input.quantity) || !input.holds_vectors() || input.measurement_frame != Mat3{}) return false;
  const ImageHeader header = naming_file(
      job.input, [&] { return open_image(job.input, job.reading.series_uid, [](const std::string&) {}).header; });
  return !header.foreign_vectors.empty() &&
         (input.quantity == Quantity::vector_lps || input.quantity == Quantity::vector_ras);
}

}  // namespace

void doubt_apply_input(const ApplyJob& job, const Image& input, const Warn& warn) {
  const auto doubt = [&](const std::string& text) { warn(job.input.string() + ": " + text); };
  if (job.doubts_interpolation && looks_like_labels(input))
    doubt("looks like a label map, which linear interpolation damages; see --interpolation label");
  if (!job.options.fill && !copies_values(job.options.interpolation) && has_missing_values(input))
    doubt("has NaN or infinite voxels, which become its background; --fill nan keeps them missing");
  if (job.quantity) return;
  if (input.quantity == Quantity::unstated &&
      (input.holds_vectors() || (input.channels == 6 && !is_integer(input.type))))
    doubt("does not say that its channels are vectors or tensors, so they are not turned; see --quantity");
  if (loses_convention(job, input))
    doubt("its vectors are not marked as ITK's, but the output's are; if it is a field, use 'voxflow convert' first");
}

}  // namespace voxflow
