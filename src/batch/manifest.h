#pragma once

#include "file_jobs/pair_job.h"
#include "io/points/point_list.h"
#include "solver/options/settings.h"

namespace voxflow {

inline constexpr std::string_view batch_table_name = "results.csv";
inline constexpr std::string_view batch_index_name = "index.html";

/// What a pair is scored against. Each kind is given for both images or for neither, but for moving labels that are
/// only warped.
struct TruthFiles {
  std::filesystem::path fixed_labels{};
  std::filesystem::path moving_labels{};
  std::filesystem::path fixed_points{};
  std::filesystem::path moving_points{};
  std::optional<Coordinates> coordinates{};
};

struct ManifestRow {
  std::string name;  ///< Safe as the name of a folder, unless there is a fault.
  Cells repeated{};
  PairJob pair{};  ///< Without outputs and a device, as it is read.
  TruthFiles truth{};
  std::string fault{};  ///< Why the row cannot be run, if that is so.

  /// The files that it reads, in a fixed order; empty where it has none.
  std::vector<std::filesystem::path> inputs() const;
};

struct Manifest {
  Cells repeated;  ///< The columns that the results repeat: options, and the user's own.
  std::vector<ManifestRow> rows;
};

/// What holds where a row's cell is empty.
struct RowDefaults {
  Settings settings;
  std::optional<Coordinates> coordinates{};
  std::optional<Vec3> spacing{};
  std::optional<ChannelChoice> channel{};
};

/// Paths are relative to the manifest's folder. Throws a DataError only for faults of the whole file.
Manifest read_manifest(const std::filesystem::path& file, const RowDefaults& defaults, const Warn& warn);

}  // namespace voxflow
