#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

#include "core/stopwatch.h"
#include "field/measure/label_map.h"
#include "file_jobs/guidance_files.h"
#include "file_jobs/pair_inputs.h"
#include "io/files/output_file.h"
#include "io/image/read.h"
#include "jobs/register.h"

namespace voxflow {

struct LargeVolumeOptions {
  std::optional<double> field_spacing{};  ///< In millimetres; for fields and their inverses as they are written.
  std::optional<std::size_t> max_host_memory{};
};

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
  GuidanceFiles guidance{};

  std::filesystem::path field{};
  std::filesystem::path inverse{};
  std::filesystem::path affine{};
  std::string ants_prefix{};
  std::filesystem::path warped{};
  std::filesystem::path warped_labels{};  ///< Of those that PairRun::carry() is given.
  std::filesystem::path jacobian{};
  std::filesystem::path confidence{};
  std::filesystem::path json{};
  std::filesystem::path report{};      ///< An HTML page.
  std::filesystem::path preview{};     ///< A PNG picture.
  std::vector<std::string> command{};  ///< The words that started the job, for the page.
  /// Label maps of the fixed and the moving volume, which the pictures outline. Both or neither.
  std::array<std::filesystem::path, 2> contours{};

  std::optional<float> fill{};
  LargeVolumeOptions large{};
  bool log_energy = false;
  Settings settings{};
  DeviceOptions device{};
};

/// The same result as ANTs splits and names it: both warps lie on the fixed grid, and neither holds the alignment.
struct AntsFiles {
  std::filesystem::path affine{};
  std::filesystem::path warp{};
  std::filesystem::path inverse_warp{};
};

AntsFiles ants_files(const PairJob& job);

Wanted wanted_by(const PairJob& job);

// These two throw a DataError for an output whose format cannot hold it.
void check_field_fits(const std::filesystem::path& path, const Grid& grid, const LargeVolumeOptions& large);
void check_outputs_fit(const PairJob& job, const Grid& fixed, const ImageLayout& moving);

/// The stages of one job, to be called in order. Those of several jobs may overlap on different threads.
class PairRun {
 public:
  /// Checks the outputs.
  PairRun(PairJob job, Observer observer);

  void read();
  /// Has the pictures outline these labels.
  void outline(const LabelMap& fixed, const LabelMap& moving);
  /// Has these labels of the moving volume warped.
  void carry(Image labels);
  void solve(Device& device);
  /// Publishes all outputs or none.
  RunReport write(double start_seconds = 0);

  const Pair& pair() const { return inputs_.pair; }
  /// As it is written.
  const Field& field() const { return coarse_field_ ? *coarse_field_ : result_.field; }

 private:
  void write_pictures();
  void write_outputs();

  Stopwatch since_start_;
  PairJob job_;
  Observer observer_;
  Outputs outputs_;
  double read_seconds_ = 0;
  PairInputs inputs_;
  std::optional<std::array<Image, 2>> outlined_;
  Registration result_;
  std::optional<Image> warped_;
  std::optional<Image> labels_;
  std::optional<Image> warped_labels_;
  std::optional<Field> coarse_field_;
  std::optional<Field> ants_warp_;
  std::optional<Field> ants_inverse_warp_;
  RunReport report_;
};

/// All stages, on a device that starts while the files are read.
RunReport run_pair(const PairJob& job, const Observer& observer);

}  // namespace voxflow
