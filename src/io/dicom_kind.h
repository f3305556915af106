#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace gdcm {
class DataSet;
}

namespace voxflow {

/// What a frame shows, apart from where and when: its echo, its b-value and so on. Times are all of one kind.
struct DicomKind {
  static constexpr std::size_t trait_count = 26;

  // These are hashes, so that a frame can leave a child process as bytes. What is absent or zero gives 0.
  std::array<std::size_t, trait_count> traits{};
  std::size_t dimensions = 0;  ///< Of its indices along all but space and time, in an enhanced file.
  std::size_t stack = 0;

  bool operator==(const DicomKind&) const = default;
  /// What the two are different ones of, such as "echoes"; null if they are of one kind. Stacks do not count.
  const char* difference(const DicomKind& other) const;
  /// The same, of what cannot change even from slice to slice.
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
