#pragma once

#include "file_jobs/own_files.h"
#include "io/files/output_file.h"
#include "series/series_job.h"

namespace voxflow {

/// The names of a series' outputs, and what they meet in their folder.
class SeriesFiles {
 public:
  SeriesFiles(const SeriesJob& job, const FrameSeries& series);

  std::filesystem::path image_path(const char* name, std::optional<int> frame = {}) const;
  /// NIfTI beside images in TIFF, which cannot hold a field.
  std::filesystem::path field_path(const char* name, int frame) const;
  std::filesystem::path affine_path(int frame) const;
  std::filesystem::path points_path(int frame) const;
  std::filesystem::path table_path() const { return job_.folder / "frames.csv"; }

  /// Throws a DataError if an output would replace an input or a file that is not voxflow's. Writes nothing.
  void require_room() const;
  Outputs checked_outputs() const;
  void warn_of_leftovers(const Warn& warn) const;
  /// Commits `outputs`, and warns if they replace those of an earlier series.
  void publish(Outputs& outputs, const Warn& warn) const;

 private:
  FileNames output_names() const;
  /// Those in the folder, under names of the series' own choice.
  std::vector<std::filesystem::path> output_paths() const;
  std::vector<std::filesystem::path> with_report() const;
  std::vector<std::filesystem::path> input_paths() const;
  OwnFiles own_files() const;

  const SeriesJob& job_;
  int frames_;
};

}  // namespace voxflow
