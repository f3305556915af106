#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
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
  double thickness = 0;                          ///< This and the next are 0 if they are not stated.
  double slice_step = 0;                         ///< It counts only where positions cannot tell.
  int segment = 1;                               ///< Its number, in a segmentation.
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
  std::string segmentation;  ///< BINARY, FRACTIONAL or LABELMAP; empty for other images.
  int columns = 0;           ///< Of one slice.
  int rows = 0;
  /// How many slices its image has side by side, and above one another. 0 for a mosaic that does not say.
  std::array<int, 2> tiles{1, 1};
  int channels = 1;  ///< Colours come as red, green and blue.
  std::optional<double> series_number;
  double instance_number = 0;
  int stored_frames = 1;
  std::optional<PixelType> small_type;  ///< Of pixels with up to 16 bits, which floats hold exactly.
  bool needs_doubles = false;
  std::vector<DicomFrame> frames;                ///< Those in use.
  std::optional<std::array<double, 2>> padding;  ///< PixelPaddingValue and the other end of its range, as stored.
};

/// By its first bytes.
bool is_dicom(const std::filesystem::path& path);

/// Whether both have the same pixels in the same place, as a slice that an archive sent twice has.
bool is_same_image(const DicomFile& a, const DicomFile& b);

/// An image, or else the name of what it is, such as "RT Structure Set".
using DicomObject = std::variant<std::string, DicomFile>;

/// GDCM aborts on some damaged files, so it runs in a helper.
DicomObject read_dicom_header(HelperProcess& helper, const std::filesystem::path& path);

struct DicomPixels {
  PixelType type;
  std::vector<std::byte> values;  ///< All frames or tiles in turn, with their channels interleaved.
};

DicomPixels read_dicom_pixels(HelperProcess& helper, const DicomFile& file);

}  // namespace voxflow
