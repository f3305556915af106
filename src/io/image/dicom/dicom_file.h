#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/image/dicom/dicom_kind.h"
#include "io/image/image.h"

namespace voxflow {

class HelperProcess;

/// When a frame was taken. What a file does not state is zero.
struct DicomTime {
  double phase = 0;     ///< Its temporal position.
  double acquired = 0;  ///< In seconds, as is the delay after the trigger.
  double trigger = 0;

  bool operator==(const DicomTime&) const = default;
};

struct DicomFrame {
  int number = 0;  ///< Within its file.
  DicomTime time;
  DicomKind kind;
  std::optional<Vec3> position;  ///< Of its first pixel.
  Vec3 along_row{1, 0, 0};
  Vec3 along_column{0, 1, 0};
  bool has_orientation = false;
  std::optional<std::array<double, 2>> spacing;  ///< Along a row, and along a column.
  double thickness = 1;
  double slope = 1;
  double intercept = 0;

  bool operator==(const DicomFrame&) const = default;
};

/// What one DICOM file says about its image.
struct DicomFile {
  std::filesystem::path path;
  std::string series_uid;
  std::string description;
  std::string modality;
  std::string image_type;
  int columns = 0;  ///< Of one slice.
  int rows = 0;
  /// How many slices its image has side by side, and above one another. 0 for a mosaic that does not say.
  std::array<int, 2> tiles{1, 1};
  bool colour = false;
  std::optional<double> series_number;
  double instance_number = 0;
  int stored_frames = 1;
  std::optional<PixelType> small_type;           ///< Of pixels with 8 or 16 bits, which floats hold exactly.
  std::vector<DicomFrame> frames;                ///< Those in use.
  std::optional<std::array<double, 2>> padding;  ///< PixelPaddingValue and the other end of its range, as stored.
};

/// By its first bytes.
bool is_dicom(const std::filesystem::path& path);

/// Whether both have the same pixels in the same place, as a slice that an archive sent twice has.
bool is_same_image(const DicomFile& a, const DicomFile& b);

/// Nothing for an object that is no image, such as a structure set or a report. GDCM aborts on some damaged files, so
/// it runs in a helper.
std::optional<DicomFile> read_dicom_header(HelperProcess& helper, const std::filesystem::path& path);

struct DicomPixels {
  PixelType type;
  std::vector<std::byte> values;  ///< All frames or tiles in turn, in their stored type.
};

DicomPixels read_dicom_pixels(HelperProcess& helper, const DicomFile& file);

}  // namespace voxflow
