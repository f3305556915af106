#include "io/read.h"

#include <algorithm>
#include <cmath>

#include "io/file_fault.h"
#include "io/formats.h"
#include "io/to_float.h"

namespace voxflow {
namespace {

Warn warn_about(const std::filesystem::path& path, const Warn& warn) {
  return [&](const std::string& message) {
    if (warn) warn(path.string() + ": " + message);
  };
}

void require_one_scalar_volume(const ImageHeader& header) {
  if (header.channels > 1) {
    throw FileFault("has {} components in each voxel (colours, channels or vectors); one is needed", header.channels);
  }
  if (header.frames > 1) throw FileFault("is a series of {} volumes (4D); one volume is needed", header.frames);
}

void require_itk_displacements(const ImageHeader& header) {
  const bool in_plane = header.channels == 2 && header.grid.size[2] == 1;
  if (header.channels == 1 && header.frames == 3) {
    throw FileFault(
        "has the shape x, y, z, 3, as FSL and voxel-unit fields do; a field in ITK's convention has three components "
        "in "
        "each voxel (in NIfTI: x, y, z, 1, 3 with intent 1007)");
  }
  if (header.channels != 3 && !in_plane) {
    throw FileFault("is not a displacement field: it has {} value(s) in each voxel, not 3", header.channels);
  }
  if (header.frames > 1) throw FileFault("is a series of {} fields; one is needed", header.frames);
  if (!header.foreign_vectors.empty()) {
    throw FileFault("holds {}; a field in ITK's convention (LPS millimetres) is needed", header.foreign_vectors);
  }
  if (header.type != PixelType::float32 && header.type != PixelType::float64) {
    throw FileFault("is not a displacement field: it holds integers, as a colour image does");
  }
}

}  // namespace

Volume read_volume(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn) {
  return naming_file(path, [&] {
    const ImageFile image = open_image(path, options.series_uid, warn_about(path, warn));
    require_one_scalar_volume(image.header);
    return Volume{image.header.grid, channel_as_floats(image.header, image.load(), 0)};
  });
}

Field read_field(const std::filesystem::path& path, const Warn& warn) {
  return naming_file(path, [&] {
    const ImageFile image = open_image(path, "", warn_about(path, warn));
    require_itk_displacements(image.header);
    const Bytes voxels = image.load();
    Field field{image.header.grid, {}};
    for (int axis = 0; axis < 3; ++axis) {
      auto& component = field.components[axis];
      component = axis < image.header.channels ? channel_as_floats(image.header, voxels, axis)
                                               : std::vector<float>(field.grid.voxels());
      if (!std::all_of(component.begin(), component.end(), [](float value) { return std::isfinite(value); })) {
        throw FileFault("holds displacements that are NaN or infinite");
      }
    }
    return field;
  });
}

}  // namespace voxflow
