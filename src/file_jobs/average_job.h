#pragma once

#include "field/measure/average.h"
#include "file_jobs/measure_inputs.h"

namespace voxflow {

/// The files of AverageInputs, which explains the rest.
struct AverageJob {
  FileList inputs;
  std::vector<double> weights;
  std::filesystem::path output;
  Total total = Total::Mean;
  bool votes = false;
  std::filesystem::path reference{};
  std::optional<PixelType> type{};
  ReadOptions reading{};
  ReadOptions reference_reading{};
  DeviceOptions device{};
};

void run_average(const AverageJob& job, const Warn& warn);

}  // namespace voxflow
