#pragma once

#include "file_jobs/measure_inputs.h"
#include "io/points/point_list.h"
#include "jobs/average.h"
#include "jobs/derivatives.h"
#include "report/evaluation.h"
#include "report/measure_table.h"
#include "solver/options/options.h"

namespace voxflow {

/// What `jacobian` and `strain` share. All names but the field's may be empty.
struct DerivativeJob {
  std::filesystem::path field;
  std::filesystem::path reference{};  ///< By default the field's grid, or for a B-spline that of the labels.
  ReadOptions reference_reading{};
  bool removes_affine = false;
  std::filesystem::path affine{};  ///< The one to remove; by default the closest.
  double window = 0;
  double gauge = 0;
  std::filesystem::path labels{};
  ReadOptions labels_reading{};
  std::filesystem::path table{};
  std::optional<TableFormat> format{};
  DeviceOptions device{};
};

struct StrainFiles {
  std::filesystem::path tensor;  ///< A VTK image gets all maps.
  std::filesystem::path principal;
  std::filesystem::path magnitude;
  std::filesystem::path cylindrical;
};

// Each returns the table for the labels, unless there are none or it went to a file.

std::string run_jacobian(const DerivativeJob& job, bool log, const std::filesystem::path& output, const Warn& warn);
std::string run_strain(const DerivativeJob& job, StrainRequest request, const StrainFiles& files, const Warn& warn,
                       const Warn& note);

struct StatsJob {
  std::filesystem::path labels;
  std::filesystem::path image{};  ///< May be empty.
  std::vector<double> percents{};
  ReadOptions reading{};
  std::filesystem::path output{};
  std::optional<TableFormat> format{};
  DeviceOptions device{};
};

/// Returns the table, unless it went to a file.
std::string run_stats(const StatsJob& job, const Warn& warn);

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

struct AverageJob {
  FileList inputs;
  std::filesystem::path output;
  AverageOptions options;
  std::filesystem::path reference{};
  ReadOptions reading{};
  ReadOptions reference_reading{};
  DeviceOptions device{};
  std::filesystem::path target{};  ///< For a fusion, as are the next.
  FileList atlases{};              ///< The image of each input.
};

/// Reads the headers, and a fusion's target. The result refers to `job` and `warn`.
AverageInputs open_average_inputs(const AverageJob& job, const std::optional<Grid>& reference, const Warn& warn);

void run_average(const AverageJob& job, const Warn& warn);

}  // namespace voxflow
