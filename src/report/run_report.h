#pragma once

#include <string>
#include <vector>

#include "core/kernel_time.h"
#include "core/summary.h"
#include "core/value.h"

namespace voxflow {

struct DeviceReport {
  std::string name;
  std::string kind;
  std::string platform;
  std::string driver;
  std::string kernels;
  std::string tile;
};

/// Everything that is known about one run of `register`.
struct RunReport {
  NamedValues files;
  DeviceReport device;
  NamedValues options;
  Summary summary;
  std::vector<std::string> warnings;
  std::vector<KernelTime> profile;
  double copy_bytes_per_second = 0;  ///< Measured along with a profile.
};

/// Empty unless there is a text of that name.
std::string text_of(const NamedValues& values, std::string_view name);

/// Whether the run was told that the two volumes differ in contrast.
bool contrasts_differ(const RunReport& report);

/// What the trials found and what `auto` chose, in sentences. Empty if there were no trials.
std::vector<std::string> describe_start(const Summary& summary);

std::string to_json(const RunReport& report);

}  // namespace voxflow
