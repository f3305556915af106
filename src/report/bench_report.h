#pragma once

#include "report/run_report.h"

namespace voxflow {

/// What `voxflow bench` measured.
struct BenchReport {
  DeviceReport device;
  std::string preset;
  Summary summary;  ///< Of the run with the median solve time.
  double copy_bytes_per_second = 0;
  double voxel_iterations_per_second = 0;
  std::vector<KernelTime> profile;

  double voxels() const { return static_cast<double>(voxel_count(summary.levels.back())); }
  /// In 10⁹ voxel-iterations a second for each TB/s of copy bandwidth.
  double iteration_efficiency() const { return 1e3 * voxel_iterations_per_second / copy_bytes_per_second; }
};

std::string to_json(const BenchReport& report);

}  // namespace voxflow
