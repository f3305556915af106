#pragma once

#include "core/error.h"
#include "core/image/volume.h"
#include "io/files/output_file.h"

namespace voxflow {

/// The field file that goes with a parameter file. Throws a DataError if transformix could not be told its name.
std::filesystem::path transformix_field_name(const std::filesystem::path& parameters);

/// Writes both files. An earlier field is replaced, with a warning, only if voxflow wrote it for these parameters.
void write_transformix(Outputs& outputs, const std::filesystem::path& parameters, const Field& field,
                       const Warn& warn = {});

}  // namespace voxflow
