#pragma once

#include "solver/pyramid/survey.h"

namespace voxflow {

/// Narrows both ranges to the intensities that both volumes show. A crack that opens is darker than all around it, and
/// would otherwise lower the contrast of its whole volume.
void share_range(Survey& fixed, Survey& moving);

/// The same for volumes that are known to have one gain and offset, although noise gives them different ranges.
void take_moving_range(Survey& fixed, Survey& moving);

}  // namespace voxflow
