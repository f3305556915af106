#pragma once

#include "core/error.h"
#include "io/files/output_file.h"
#include "io/image/image.h"
#include "io/transform/vector_space.h"

namespace voxflow {

/// A field from an image file or a .npy. Without a convention, the header must state one; a convention that is given
/// overrides the header. One that counts voxels takes the grid of `grids.fixed`. Throws a DataError that names the
/// file.
Field read_field_as(const std::filesystem::path& path, std::optional<Convention> convention, const PairGrids& grids,
                    const Warn& warn);

/// Throws a DataError if the name's format cannot hold a field in this convention.
void check_field_name(const std::filesystem::path& path, Convention convention);

/// In a convention that is one image or array.
void write_field_as(Outputs& outputs, const std::filesystem::path& path, Field field, Convention convention,
                    const std::optional<Grid>& moving);

/// Throws a FileFault if FSL's coordinates of this image cannot be derived from its grid.
void require_fsl_geometry(const ImageHeader& header);

}  // namespace voxflow
