#pragma once

#include <functional>

#include "io/image/read.h"

namespace voxflow {

struct FrameSource {
  std::string name;  ///< For tables and messages.
  Grid grid;
  Grid stored_grid;                      ///< Sheared if the file is.
  std::function<ChannelVolumes()> read;  ///< Throws a DataError that names the file.
};

/// A time series of which only the headers have been read.
struct FrameSeries {
  std::vector<FrameSource> frames{};
  PixelType type = PixelType::float32;  ///< One that holds the values of every frame.
  int channels = 1;
  int compared_channels = 1;
  bool is_colour = false;
  std::optional<double> time_step{};  ///< In seconds, if the files state it.
  /// Begins to unpack a compressed 4D file in the background, which otherwise the first read does.
  std::function<void()> read_ahead = [] {};
};

/// One path is a 4D file or a folder of DICOM phases; several are one volume each. A compressed 4D file is unpacked
/// into `scratch_folder`.
FrameSeries open_frames(const std::vector<std::filesystem::path>& paths, const ReadOptions& options,
                        const std::filesystem::path& scratch_folder, const Warn& warn);

}  // namespace voxflow
