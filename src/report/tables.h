#pragma once

#include "report/bench_report.h"

namespace voxflow {

// Plain-text tables for a terminal.
std::string energy_table(const std::vector<WarpEnergy>& energies);
std::string profile_table(const std::vector<KernelTime>& times, double copy_bytes_per_second);
std::string bench_table(const BenchReport& report);

}  // namespace voxflow
