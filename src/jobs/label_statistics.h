#pragma once

#include "core/error.h"
#include "field/measure/label_map.h"
#include "report/measure_table.h"

namespace voxflow {

/// A row for each label, with its id, its voxels and their volume.
MeasureTable label_volumes(const LabelMap& labels);

/// The same with the statistics of the image, which is interpolated at the labels' voxels if it lies on another grid.
/// Each frame and channel has rows of its own. Missing values are left out, with a warning.
MeasureTable label_statistics(Device& device, const Named<LabelMap>& labels, const Named<Image>& image,
                              const std::vector<double>& percents, const Warn& warn);

}  // namespace voxflow
