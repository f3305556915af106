#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace gdcm {
class DataSet;
}

namespace voxflow {

/// The value of one attribute. It has a fixed size, so that a frame can leave a helper process as bytes.
struct DicomTrait {
  std::size_t words = 0;           ///< As a hash.
  std::array<float, 3> numbers{};  ///< The first ones.
  bool is_stated = false;

  bool operator==(const DicomTrait&) const = default;
};

/// What a frame shows, apart from where and when: its echo, its b-value and so on. Times are all of one kind.
struct DicomKind {
  static constexpr std::size_t trait_count = 26;

  std::array<DicomTrait, trait_count> traits{};
  std::size_t dimensions = 0;  ///< A hash of its indices along all but space and time, in an enhanced file.
  std::size_t stack = 0;       ///< A hash too.

  bool operator==(const DicomKind&) const = default;
  /// What two frames at one position are different ones of, such as "echoes"; null if their traits agree.
  const char* difference(const DicomKind& other) const;
  /// The same for two slices, between which scanners adjust most settings.
  const char* difference_within_volume(const DicomKind& other) const;
};

class DicomKindReader {
 public:
  explicit DicomKindReader(const gdcm::DataSet& file);

  /// Takes what is stated in a file, or in the functional groups of its frames.
  void update(DicomKind& kind, const gdcm::DataSet& data) const;

 private:
  std::vector<std::size_t> other_dimensions_;  ///< Places in DimensionIndexValues.
};

}  // namespace voxflow
