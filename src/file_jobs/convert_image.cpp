#include "file_jobs/convert_image.h"

#include "io/files/file_fault.h"
#include "io/image/placement.h"
#include "io/image/write.h"
#include "io/transform/transform_file.h"
#include "jobs/apply.h"

namespace voxflow {
namespace {

/// FSL and the learning toolkits keep a field's components along an axis of a plain NIfTI file.
bool may_be_field(const ImageHeader& header) {
  if (header.candidates.empty() || header.holds_vectors()) return true;
  const bool holds_reals = !is_integer(header.type) || header.slope != 1;
  return header.pixdim && holds_reals && header.quantity != Quantity::scalars &&
         (header.channels == 1 ? header.frames == 3 || (header.grid.size[0] == 3 && header.frames > 1)
                               : header.frames == 1 && header.channels == 3);
}

Image with_chosen_channel(const Image& image, const ChannelChoice& choice) {
  if (image.channels == 1 || choice.count_among(image.channels) > 1) return image;
  const bool is_one = choice.kind == ChannelChoice::Kind::one;
  Image result = allocate_image({.grid = image.grid,
                                 .type = is_one ? image.type : PixelType::float32,
                                 .frames = image.frames,
                                 .time_step = image.time_step});
  for (int frame = 0; frame < image.frames; ++frame) {
    const Volume brightness = is_one ? Volume() : brightness_of(image, frame);
    copy_pixels(is_one ? image.volume(frame, choice.index) : brightness.volume(), result.volume(frame),
                image.grid.voxels());
  }
  return result;
}

}  // namespace

bool is_plain_image(const std::filesystem::path& path, const ReadOptions& reading) {
  if (is_transform_name(path) || extension_of(path).starts_with(".np")) return false;
  try {
    return !may_be_field(open_image_or_phases(
                             path, reading.series_uid, [](const std::string&) {}, OnShear::keep)
                             .header);
  } catch (const std::exception&) {
    return false;  // Reading it will say why.
  }
}

void convert_image(const ImageConversion& job, const Warn& warn) {
  check_image_name(job.output, Content::scalars);
  Outputs outputs({job.output}, {job.input});
  ReadOptions reading = job.reading;
  reading.on_shear = OnShear::keep;
  Image image = read_image(job.input, reading, warn);
  if (reading.channel) image = naming_file(job.input, [&] { return with_chosen_channel(image, *reading.channel); });
  if (image.measurement_frame != Mat3{} && extension_of(job.output) != ".nrrd") {
    throw DataError(job.output,
                    "cannot state the axes of the input's vectors or tensors; use .nrrd, or let "
                    "'voxflow apply' turn them");
  }
  if (job.type && job.type != image.type) {
    const Image stored = image;
    image.type = *job.type;
    image.data = allocate_image(image).data;
    if (const std::size_t clipped = copy_pixels(stored.pixels(), image.pixels(), image.values()); clipped > 0)
      warn(clipping_warning(job.input, clipped, image.type));
  }
  write_image(outputs, job.output, image);
  if (is_sheared(image.grid))
    warn(job.output.string() +
         ": keeps the input's sheared axes, which some programs refuse; 'voxflow apply' resamples it");
  outputs.commit();
}

}  // namespace voxflow
