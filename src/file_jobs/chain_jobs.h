#pragma once

#include <filesystem>

#include "field/apply.h"
#include "io/image/read.h"
#include "io/points/point_list.h"

namespace voxflow {

/// Transforms from files, and the grid and the file of what is made of them.
struct ChainJob {
  std::vector<std::filesystem::path> transforms;
  std::filesystem::path reference{};  ///< By default the grid of the first transform, which must then be a field.
  ReadOptions reference_reading{};
  std::filesystem::path output{};
  DeviceOptions device{};
};

struct ApplyJob {
  ChainJob chain;
  std::filesystem::path input;
  ReadOptions reading{};
  ApplyOptions options{};
  std::optional<Quantity> quantity{};  ///< By default what the input's header says.
  bool chose_interpolation = true;     ///< Otherwise the input decides.
  bool preserves_mass = false;
};

/// What vectors or tensors become in that file. ITK and its users take the channels of MetaImage and NRRD as LPS,
/// whatever the header says.
Quantity output_quantity(const Image& input, const std::filesystem::path& output);

void run_apply(const ApplyJob& job, const Warn& warn);

// For these two, the output is a field, or a transform file if all inputs are linear.
void run_compose(const ChainJob& job, const Warn& warn);
void run_invert(const ChainJob& job, const Warn& warn);

struct PointsJob {
  std::vector<std::filesystem::path> transforms;
  std::filesystem::path input;
  std::filesystem::path output;
  bool from_fixed = true;
  std::optional<Coordinates> coordinates{};
  std::optional<Coordinates> output_coordinates{};
  std::optional<PointFormat> format{};
  /// The images that voxel indices refer to; may be empty.
  std::filesystem::path fixed{};
  std::filesystem::path moving{};
  ReadOptions fixed_reading{};
  ReadOptions moving_reading{};
};

struct PointsOutcome {
  std::size_t count = 0;                       ///< Of the points that were placed.
  Coordinates coordinates = Coordinates::Lps;  ///< Of the output.
};

PointsOutcome move_point_file(const PointsJob& job, const Warn& warn);

}  // namespace voxflow
