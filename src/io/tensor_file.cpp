#include "io/tensor_file.h"

#include <nifti1.h>

#include "io/file_fault.h"
#include "io/formats.h"
#include "io/write.h"

namespace voxflow {
namespace {

void write_nrrd_tensors(Outputs& outputs, const std::filesystem::path& path, const Image& image) {
  constexpr std::string_view vectors = "kinds: vector";
  std::string header = nrrd_header(image);
  header.replace(header.find(vectors), vectors.size(),
                 "measurement frame: (1,0,0) (0,1,0) (0,0,1)\nkinds: 3D-symmetric-matrix");
  const std::filesystem::path staged = outputs.stage(path);
  naming_file(path, [&] {
    Descriptor file = Descriptor::for_writing(staged);
    file.write(std::as_bytes(std::span(header)));
    file.write({image.data.get(), image.values() * sizeof(float)});
    file.close();
  });
}

}  // namespace

void write_tensors(Outputs& outputs, const std::filesystem::path& path, const Grid& grid,
                   const std::array<std::vector<float>, 6>& entries) {
  const std::string extension = extension_of(path);
  const bool is_nifti = extension.starts_with(".nii");
  // NIfTI stores the lower triangle's rows, and ITK puts them back in order.
  const std::array order = is_nifti ? std::array{0, 1, 3, 2, 4, 5} : std::array{0, 1, 2, 3, 4, 5};
  const Image image = allocate_image({.grid = grid, .channels = 6, .interleaved = !is_nifti});
  for (int channel = 0; channel < 6; ++channel)
    copy_pixels(pixels_of(entries[order[channel]]), image.volume(0, channel), grid.voxels());
  if (extension == ".nrrd") return write_nrrd_tensors(outputs, path, image);
  write_image(outputs, path, image, {.code = NIFTI_INTENT_SYMMATRIX, .parameter = 3});
}

}  // namespace voxflow
