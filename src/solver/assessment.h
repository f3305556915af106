#pragma once

#include "solver/problem.h"

namespace voxflow {

/// How well two volumes, or blocks of them, match under a field.
struct Agreement {
  Similarity similarity{};
  double usable_voxels = 0;  ///< Those that meet a usable moving one.
  double voxels = 0;

  Agreement& operator+=(const Agreement& other);
};

/// Under the level's field in the workspace.
Agreement measure_agreement(Device& device, const Workspace& workspace, const Level& level, const MaskedImage& fixed,
                            const MaskedImage& moving, const Affine& alignment);

/// Fills in the summary's similarities and overlap, and warns of a result that looks wrong.
void conclude_assessment(const Agreement& before, const Agreement& after, const Options& options,
                         bool has_initial_field, const Warn& warn, Summary& summary);

/// Both steps for a whole job. This destroys the field in the workspace.
void assess_similarity(const Problem& problem, Summary& summary);

}  // namespace voxflow
