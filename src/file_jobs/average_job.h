#pragma once

#include "field/measure/average.h"
#include "file_jobs/measure_inputs.h"

namespace voxflow {

struct AverageJob {
  FileList inputs;
  std::vector<double> weights;  ///< One for each input.
  std::filesystem::path output;
  Total total = Total::Mean;
  bool votes = false;
  std::filesystem::path reference{};  ///< Without it, all inputs must have the same voxels.
  std::optional<PixelType> type{};    ///< By default floats that hold the result, or for a vote the inputs'.
  ReadOptions reading{};
  ReadOptions reference_reading{};
  DeviceOptions device{};
};

void run_average(const AverageJob& job, const Warn& warn);

}  // namespace voxflow
