#include "io/image/read.h"

#include <cmath>

#include "core/image/background.h"
#include "core/image/float_range.h"
#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/image/formats.h"
#include "io/image/padding.h"
#include "io/image/to_float.h"
#include "io/transform/chain_file.h"
#include "io/transform/field_file.h"

namespace voxflow {
namespace {

Warn warn_about(const std::filesystem::path& path, const Warn& warn) {
  return [&](const std::string& message) {
    if (warn) warn(path.string() + ": " + message);
  };
}

std::string spelled(const Vec3& spacing) {
  return fmt::format("{:g} x {:g} x {:g} mm", spacing[0], spacing[1], spacing[2]);
}

void require_lengths(const Vec3& spacing) {
  for (const double length : spacing.values) {
    if (!std::isfinite(length) || length <= 0)
      throw UsageError("the spacing must be positive, not " + spelled(spacing));
  }
}

Vec3 choose_spacing(const ImageHeader& header, const std::optional<Vec3>& given, const Warn& warn) {
  const Vec3& own = header.grid.spacing;
  if (!given) {
    if (header.spacing_source == SpacingSource::none) {
      warn(fmt::format("does not state its voxel spacing in full; {} is assumed (see {})", spelled(own),
                       setting("spacing")));
    }
    return own;
  }
  if (header.spacing_source == SpacingSource::none) return *given;
  if (norm(own - *given) < 1e-5 * norm(own)) return own;
  // Programs that know no spacing write ones.
  if (header.spacing_source == SpacingSource::remark || own == Vec3(1, 1, 1)) {
    warn(fmt::format("{} replaces its own spacing of {}", setting("spacing"), spelled(own)));
    return *given;
  }
  warn(fmt::format("keeps its own spacing of {}; {} is for files that have none", spelled(own), setting("spacing")));
  return own;
}

void note_padding(const Image& image, const Warn& note) {
  if (image.padding) note(padding_note(padded_voxels(image), *image.padding));
}

void require_one_frame(const ImageHeader& header) {
  if (header.frames > 1) {
    throw FileFault("is a series of {} volumes (4D); one volume is needed, and 'voxflow series' registers frames",
                    header.frames);
  }
}

/// A volume that tifffile saved without axes may equal a slice with channels, byte for byte.
void require_credible_channels(const ImageHeader& header, std::optional<int> job_slices) {
  const int channels = header.doubtful_channels;
  const int slices = header.grid.size[2];
  if (channels == 1 || job_slices == slices) return;
  if (channels > slices ? !job_slices || *job_slices > slices : job_slices == channels) {
    throw FileFault(
        "has {} slice(s) and {} channels, which may be slices. If they are, save it with its axes, as in tifffile's "
        "metadata={{'axes': 'ZYX'}} or 'TZYX' with photometric='minisblack', or set them in ImageJ under Image > "
        "Properties. If not, name the channels in OME-TIFF, make it a composite in ImageJ, or give {} to a command "
        "that has it",
        slices, channels, setting("channel"));
  }
}

ImageFile open_with(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn) {
  return open_image(path, options.series_uid, warn, options.on_shear.value_or(OnShear::interpolate));
}

ImageFile spaced(ImageFile image, const ReadOptions& options, const Warn& warn) {
  if (options.channel) image.header.doubtful_channels = 1;
  require_credible_channels(image.header, options.slices);
  if (image.header.doubtful_channels > std::max(4, image.header.grid.size[2]))
    warn(fmt::format("is read as {} channels; if they are slices, save it with its axes",
                     image.header.doubtful_channels));
  image.header.grid.spacing = choose_spacing(image.header, options.spacing, warn);
  return image;
}

ChannelVolumes read_one_frame(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn,
                              bool takes_several) {
  if (options.spacing) require_lengths(*options.spacing);
  return naming_file(path, [&] {
    const Warn warn_of_file = warn_about(path, warn);
    const auto [header, load] = spaced(open_with(path, options, warn_of_file), options, warn_of_file);
    if (!takes_several && header.channels > 1 && !header.is_colour()) {
      throw FileFault(
          "has {} components in each voxel (channels or vectors), and one is needed; "
          "`voxflow convert FILE --channel N -o one.nii` picks one",
          header.channels);
    }
    require_one_frame(header);
    const ChannelChoice choice = choice_for(header, options.channel);
    ChannelVolumes volumes = channels_from(header, load(), choice, options.refuses_rounding);
    note_padding(volumes, warn_about(path, options.note));
    return volumes;
  });
}

}  // namespace

Volume read_volume(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn) {
  return read_one_frame(path, options, warn, false);
}

ChannelVolumes read_channels(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn) {
  return read_one_frame(path, options, warn, true);
}

Image read_image(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn) {
  return naming_file(path, [&] {
    const Warn warn_of_file = warn_about(path, warn);
    const OnShear on_shear = options.on_shear.value_or(OnShear::nearest);
    const auto [header, load] =
        spaced(open_image_or_phases(path, options.series_uid, warn_of_file, on_shear), options, warn_of_file);
    Image image = image_from(header, load());
    note_padding(image, warn_about(path, options.note));
    return image;
  });
}

ImageHeader read_header(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn) {
  return naming_file(path, [&] {
    const Warn warn_of_file = warn_about(path, warn);
    return spaced(open_with(path, options, warn_of_file), options, warn_of_file).header;
  });
}

Grid read_grid(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn) {
  return read_header(path, options, warn).grid;
}

Grid read_stored_grid(const std::filesystem::path& path, ReadOptions options, const Warn& warn) {
  options.on_shear = OnShear::keep;
  return read_grid(path, options, warn);
}

Grid read_fsl_grid(const std::filesystem::path& path, const Warn& warn) {
  return naming_file(path, [&] {
    const ImageHeader header = open_image(path, "", warn_about(path, warn)).header;
    require_fsl_geometry(header);
    return header.grid;
  });
}

Field read_field(const std::filesystem::path& path, const Warn& warn) {
  Transform transform = read_as_one(path, warn);
  if (auto* const field = std::get_if<Field>(&transform)) return std::move(*field);
  throw DataError(path, fmt::format("is a linear transform, and a field is needed; make one with "
                                    "`voxflow convert {} --fixed FIXED -o converted.nii.gz`",
                                    as_command_word(path)));
}

}  // namespace voxflow
