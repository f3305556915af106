#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "core/error.h"
#include "core/image/channels.h"
#include "io/image/image.h"

namespace voxflow {

struct ReadOptions {
  std::string series_uid{};       ///< Chooses among the series in a DICOM folder, or the images in OME-TIFF.
  std::optional<Vec3> spacing{};  ///< In millimetres, for TIFF and for files that state none.
  Warn note{};                    ///< Is told how many voxels are CT padding.
  bool refuses_rounding = false;  ///< Whether it is an error if a volume's floats cannot hold a file's integers.
  /// How many slices the job's other images have. It tells whether a TIFF's doubtful channels are channels.
  std::optional<int> slices{};
  /// By default a volume is interpolated, and an image, which may hold labels, is not.
  std::optional<OnShear> on_shear{};
  /// For an image with several; see choice_for(). It also confirms doubtful channels.
  std::optional<ChannelChoice> channel{};
};

// Each throws a DataError that names the file, and may run on several threads at once. Warnings name the file too,
// and arrive on the calling thread.

/// One scalar volume from a file, or from a folder of slices. A 2D image is one slice, and colours give their
/// brightness.
Volume read_volume(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn);

/// Likewise, with the channels that the options choose.
ChannelVolumes read_channels(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn);

/// All frames and channels, in their own type; if the file scales its values, as floats or, where those would
/// spoil them, as doubles.
Image read_image(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn);

ImageHeader read_header(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn);

/// From the header alone.
Grid read_grid(const std::filesystem::path& path, const ReadOptions& options, const Warn& warn);

/// Likewise, but sheared if the file is, as its voxel indices need.
Grid read_stored_grid(const std::filesystem::path& path, ReadOptions options, const Warn& warn);

/// Likewise, but refuses a file that FSL places otherwise.
Grid read_fsl_grid(const std::filesystem::path& path, const Warn& warn);

/// A field whose header states its convention, or an ITK composite that amounts to one. Any other is refused with the
/// command that converts it.
Field read_field(const std::filesystem::path& path, const Warn& warn);

}  // namespace voxflow
