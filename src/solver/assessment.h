#pragma once

#include "ops/data_term/windows.h"
#include "solver/terms/data_term.h"

namespace voxflow {

/// How well two volumes, or blocks of them, match under a field.
struct Agreement {
  Similarity similarity{};
  double usable_voxels = 0;  ///< Those that meet a usable moving one.
  double voxels = 0;

  Agreement& operator+=(const Agreement& other);
};

/// Of one channel's images, which lie on the level's grids, under a field of that level and then the alignment.
Agreement measure_agreement(const SolverJob& job, const Comparison& images, const Level& level,
                            const StoredPlanes& field, const Affine& alignment);

struct Assessment {
  Agreement after;
  Agreement before;  ///< As the headers place the volumes.
};

/// Both agreements; the images may be finer than the level.
Assessment assess(const SolverJob& job, const Comparison& images, const Level& level, const StoredPlanes& field,
                  const Affine& alignment);

/// Fills in the summary's similarities and overlap, and warns of a result that looks wrong.
void conclude_assessment(const Assessment& assessment, const Options& options, bool has_initial_field, const Warn& warn,
                         Summary& summary);

}  // namespace voxflow
