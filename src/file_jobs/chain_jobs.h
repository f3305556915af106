#pragma once

#include <filesystem>

#include "field/apply.h"
#include "io/image/read.h"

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
  bool chose_interpolation = true;
};

void run_apply(const ApplyJob& job, const Warn& warn);

// For these two, the output is a field, or a transform file if all inputs are linear.
void run_compose(const ChainJob& job, const Warn& warn);
void run_invert(const ChainJob& job, const Warn& warn);

}  // namespace voxflow
