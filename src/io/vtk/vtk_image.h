#pragma once

#include "core/image/image.h"
#include "io/files/output_file.h"

namespace voxflow {

/// Values at the points of a grid. All components have one type.
struct VtkArray {
  std::string name;
  std::vector<Pixels> components;
  std::string role{};  ///< "Scalars", "Vectors" or "Tensors", if a viewer is to take it for that at first.
};

/// Whether the name ends in .vti, in any letter case.
bool has_vtk_image_name(const std::filesystem::path& path);

/// The six entries of a symmetric tensor in VTK's order: xx, yy, zz, xy, yz, xz.
std::vector<Pixels> vtk_tensor_components(const Image& tensor);

/// Stages `path` in `outputs`, as VTK's XML ImageData in LPS millimetres.
void write_vtk_image(Outputs& outputs, const std::filesystem::path& path, const Grid& grid,
                     const std::vector<VtkArray>& arrays);

}  // namespace voxflow
