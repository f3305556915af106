#pragma once

#include "template/subjects.h"

namespace voxflow {

/// The subjects' own grid if they all have the same voxels. Otherwise it has their mean orientation and median spacing,
/// and reaches as far to each side as a quarter of them do. `alignments` take the template's points to each subject's.
Grid template_grid(const std::vector<Subject>& subjects, const std::vector<Affine>& alignments);

/// The voxel size for a round that so many more follow. Early ones only settle the broad shape, so they are coarser.
double round_spacing(const Grid& grid, int later_rounds);

/// The means of boxes of whole voxels, whose sides come closest to this spacing.
Volume binned(const Volume& volume, double spacing);

}  // namespace voxflow
