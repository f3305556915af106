#pragma once

#include <functional>
#include <optional>
#include <string>

#include "core/image/volume.h"
#include "io/transform/conventions.h"
#include "os/bytes.h"
#include "os/descriptor.h"

namespace voxflow {

/// How far a file's spacing can be trusted.
enum class SpacingSource {
  none,     ///< The grid holds a stand-in.
  remark,   ///< A note in a format that has no place for geometry.
  geometry  ///< Part of the file's position in the world.
};

/// What becomes of an image whose axes are not at right angles.
enum class OnShear {
  interpolate,  ///< It is resampled onto a rectangular grid.
  nearest,      ///< Likewise, without new values.
  keep          ///< For work that only maps voxels to the world and back.
};

/// What a file says about its voxels, whatever its format.
struct ImageHeader : ImageLayout {
  SpacingSource spacing_source = SpacingSource::geometry;
  double slope = 1;  ///< value = slope · stored + intercept
  double intercept = 0;
  std::optional<float> padding;         ///< The value that the file declares to stand for no measurement.
  std::optional<PixelType> whole_type;  ///< What the voxels were, if they come as floats that are all whole.
  std::vector<Convention> candidates{Convention::itk};  ///< As in a VectorMeaning.
  std::string foreign_vectors;                          ///< Its `finding`.
  bool is_oriented = true;                              ///< False for a NIfTI file with neither an sform nor a qform.
  std::string remark;                                   ///< NIfTI's description, MetaImage's comment or NRRD's content.
  std::optional<Vec3> pixdim;                           ///< Of a NIfTI file, as stored.
  /// If over 1: so many channels have a plane each and nothing to confirm them, so that they may be slices.
  int doubtful_channels = 1;
  bool states_colour = false;        ///< The channels are red, green, blue and perhaps opacity.
  std::optional<Grid> sheared_grid;  ///< The file's own, if `grid` is not.

  void set_vectors(const VectorMeaning& meaning) {
    candidates = meaning.candidates;
    foreign_vectors = meaning.finding;
  }

  const Grid& stored_grid() const { return sheared_grid ? *sheared_grid : grid; }

  /// Formats that cannot state it keep colours as three or four bytes in each voxel.
  bool is_colour() const {
    return states_colour || (type == PixelType::uint8 && interleaved && (channels == 3 || channels == 4));
  }

  /// Of all voxels. Refuses a header past the limits.
  std::size_t bytes() const;
};

/// An image whose header has been read. Nothing large is allocated before `load`.
struct ImageFile {
  ImageHeader header;
  std::function<Bytes()> load;  ///< `header.bytes()` bytes, in this machine's byte order.
};

/// What a NIfTI header says that its values mean. The other formats have no place for it.
struct NiftiIntent {
  std::optional<int> code{};  ///< Without it, the whole intent follows from the layout.
  std::string name{};
  float parameter = 0;
};

/// What a writer is given, whatever its format. A header needs no voxels.
struct WrittenImage : ImageLayout {
  std::function<Pixels(int frame, int channel)> volume{};
  NiftiIntent intent{};
  std::string_view remark{};  ///< One line of at most 79 characters.
  std::string file_name{};    ///< In lower case. Its ending may ask for a variant of the format.

  /// For the formats that must have one.
  double stated_time_step() const { return time_step > 0 ? time_step : 1; }
};

inline ByteSpan bytes_of(const Pixels& dense, std::size_t size) { return {dense.data, size * pixel_bytes(dense.type)}; }

/// A number of voxels along an axis, of frames or of channels. Refuses one past the limits.
int checked_extent(double extent);

/// ITK calls any channels a vector. They are one only if they are floats, and as many as space has dimensions.
Quantity itk_vector_quantity(const ImageLayout& layout);

/// What a header must say of the layout's values. Plain channels need a word only if they would pass for vectors.
Quantity written_quantity(const ImageLayout& layout);

void require_finite(const Field& field);

}  // namespace voxflow
