#pragma once

#include "file_jobs/measure_inputs.h"
#include "io/points/point_list.h"
#include "report/evaluation.h"
#include "solver/options/options.h"

namespace voxflow {

struct FilePair {
  std::filesystem::path fixed{};
  std::filesystem::path moving{};
};

/// Any name may be empty. A measure is taken if its files are named.
struct EvaluateJob {
  FileList transforms;
  FilePair images{};
  FilePair points{};
  FilePair labels{};
  std::filesystem::path inverse{};
  std::filesystem::path mask{};
  std::optional<Coordinates> coordinates{};
  ReadOptions fixed_reading{};
  ReadOptions moving_reading{};
  Options options{};  ///< Those that the similarity depends on.
  std::filesystem::path output{};
  std::optional<TableFormat> format{};
  DeviceOptions device{};
};

/// Returns the figures as text, unless they went to a file.
std::string run_evaluate(const EvaluateJob& job, const Warn& warn);

}  // namespace voxflow
