#pragma once

#include "io/files/output_file.h"
#include "jobs/derivatives.h"

namespace voxflow {

/// Stages a VTK image with an array for each of the maps that `strain` has.
void write_strain_image(Outputs& outputs, const std::filesystem::path& path, const MeasuredStrain& strain);

}  // namespace voxflow
