#pragma once

#include <filesystem>

#include "io/read.h"
#include "report/run_report.h"
#include "solver/registration.h"

namespace voxflow {

struct ChannelFiles {
  std::filesystem::path fixed;
  std::filesystem::path moving;
  double weight = 1;  ///< Against the first channel's 1.
};

/// One registration from files to files. An empty path is not wanted.
struct PairJob {
  std::filesystem::path fixed;
  std::filesystem::path moving;
  std::vector<ChannelFiles> further_channels{};
  ReadOptions fixed_reading{};
  ReadOptions moving_reading{};
  std::filesystem::path fixed_mask{};
  std::filesystem::path moving_mask{};
  std::filesystem::path start{};   ///< A transform or a field.
  std::filesystem::path config{};  ///< Already read; named so that no output replaces it.

  std::filesystem::path field{};
  std::filesystem::path inverse{};
  std::filesystem::path affine{};
  std::filesystem::path warped{};
  std::filesystem::path jacobian{};
  std::filesystem::path json{};

  std::optional<float> fill{};
  bool log_energy = false;
  Options options{};
  DeviceOptions device{};
};

/// Checks the outputs first, and publishes all of them or none.
RunReport run_pair(const PairJob& job, const Observer& observer);

}  // namespace voxflow
