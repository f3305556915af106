#pragma once

#include "report/bench_report.h"
#include "solver/registration.h"

namespace voxflow {

DeviceReport describe_device(const Device& device);

/// The side of the cube that `bench` and `tune` work on unless told otherwise.
inline int workload_side(const DeviceInfo& device) { return device.is_gpu ? 256 : 128; }

/// Times the inner iteration, and whole warm registrations of a synthetic cube.
BenchReport run_benchmark(DeviceOptions device_options, const Options& given, std::optional<int> side, int repeats);

}  // namespace voxflow
