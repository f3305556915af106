#pragma once

#include "core/volume.h"
#include "io/output_file.h"

namespace voxflow {

/// The field file that goes with a parameter file. Throws a DataError if transformix could not be told its name.
std::filesystem::path transformix_field_name(const std::filesystem::path& parameters);

/// Writes both files.
void write_transformix(Outputs& outputs, const std::filesystem::path& parameters, const Field& field);

}  // namespace voxflow
