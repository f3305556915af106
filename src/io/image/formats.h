#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

/// Where a file has the channels of its voxels.
enum class ChannelOrder {
  in_voxels,    ///< Together.
  in_slices,    ///< Each slice has a plane for each.
  after_frames  ///< All frames of one come before those of the next.
};

/// What an output must be able to hold.
enum class Content {
  vectors,  ///< Such as a field, which needs a header that says what they mean.
  scalars   ///< In any number of frames and channels.
};

/// A row of the table of formats. A format leaves out what it lacks.
struct ImageFormat {
  std::string_view title;                           ///< For the message about a file in no format.
  std::vector<std::string_view> written_endings{};  ///< These are read too. One with ".gz" asks for compression.
  std::vector<std::string_view> other_endings{};
  /// `uid` chooses among several images. Gives nothing if the file only shares an ending with the format.
  std::function<std::optional<ImageFile>(const std::filesystem::path&, const std::string& uid, const Warn&)> open;
  /// The data file beside a header, or the header beside a data file; the path itself if it has neither.
  std::function<std::filesystem::path(const std::filesystem::path&)> other_file{};
  /// The bytes before the raw voxels. Refuses an image that the format cannot hold.
  std::function<std::string(const WrittenImage&)> header{};
  ChannelOrder (*channel_order)(const ImageLayout&) = [](const ImageLayout&) { return ChannelOrder::in_voxels; };
  /// Needed unless the file is that header and then one frame after another.
  std::function<void(const Descriptor&, const WrittenImage&)> write{};
  bool holds_vectors = true;
};

/// The format in which `path` is written. Throws a DataError if its name ends in none, in any letter case.
const ImageFormat& written_format(const std::filesystem::path& path, Content content);
/// For messages and help: ".nii, .nii.gz, .mha or .nrrd".
std::string written_endings(Content content = Content::vectors);
/// The endings, without their dot, in which a series can be written.
std::vector<std::string_view> series_format_names();

/// In lower case, and with the extension before a final ".gz": ".nii.gz".
std::string extension_of(const std::filesystem::path& path);

/// Reads the header of a file or folder in any format. Faults and warnings do not name `path`.
ImageFile open_image(const std::filesystem::path& path, const std::string& series_uid, const Warn& warn,
                     OnShear on_shear = OnShear::interpolate);
/// Likewise, for a caller that takes frames: several DICOM series may then be the phases of one scan.
ImageFile open_image_or_phases(const std::filesystem::path& path, const std::string& series_uid, const Warn& warn,
                               OnShear on_shear);

/// The files among which a DICOM file or folder has its images; none if `path` is in another format.
std::vector<std::filesystem::path> dicom_files_at(const std::filesystem::path& path);

/// A file with its header or data file, or the slices in a folder.
std::vector<std::filesystem::path> files_of_input(const std::filesystem::path& input);
/// Likewise, but just `input` if it cannot be read.
std::vector<std::filesystem::path> known_files_of_input(const std::filesystem::path& input);

}  // namespace voxflow
