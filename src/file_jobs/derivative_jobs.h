#pragma once

#include "field/measure/strain.h"
#include "file_jobs/measure_inputs.h"
#include "report/measure_table.h"

namespace voxflow {

/// What `jacobian` and `strain` share. All names but the field's may be empty.
struct DerivativeJob {
  std::filesystem::path field;
  bool removes_affine = false;
  std::filesystem::path affine{};  ///< The one to remove; by default the closest.
  double window = 0;
  std::filesystem::path labels{};
  ReadOptions labels_reading{};
  std::filesystem::path table{};
  std::optional<TableFormat> format{};
  DeviceOptions device{};
};

struct StrainFiles {
  std::filesystem::path tensor;
  std::filesystem::path principal;
  std::filesystem::path magnitude;
};

// Each returns the table for the labels, unless there are none or it went to a file.

std::string run_jacobian(const DerivativeJob& job, bool log, const std::filesystem::path& output, const Warn& warn);
std::string run_strain(const DerivativeJob& job, StrainTensor tensor, const StrainFiles& files, const Warn& warn);

}  // namespace voxflow
