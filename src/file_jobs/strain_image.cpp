#include "file_jobs/strain_image.h"

#include <fmt/core.h>

#include "io/vtk/vtk_image.h"

namespace voxflow {

void write_strain_image(Outputs& outputs, const std::filesystem::path& path, const MeasuredStrain& strain) {
  std::vector<VtkArray> arrays{{"strain", vtk_tensor_components(strain.tensor), "Tensors"},
                               {"magnitude", {strain.magnitude.volume()}, "Scalars"}};
  for (int rank = 0; rank < 3; ++rank)
    arrays.push_back({fmt::format("e{}", rank + 1), {strain.principal.volume(rank)}});
  if (const std::optional<Field>& u = strain.displacement)
    arrays.push_back({"displacement", {u->volume(0, 0), u->volume(0, 1), u->volume(0, 2)}, "Vectors"});
  if (strain.jacobian) arrays.push_back({"jacobian", {strain.jacobian->volume()}});
  for (int frame = 0; strain.cylindrical && frame < 3; ++frame)
    arrays.push_back({cylindrical_names[frame], {strain.cylindrical->volume(frame)}});
  const Image ids = strain.labels ? image_of_ids(*strain.labels) : Image{};
  if (strain.labels) arrays.push_back({"label", {ids.volume()}});
  write_vtk_image(outputs, path, strain.tensor.grid, arrays);
}

}  // namespace voxflow
