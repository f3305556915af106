#include "io/itk_image_io.h"

#include "io/image/itk/module/itk_compiler.h"

#include <itkMetaImageIO.h>
#include <itkNiftiImageIO.h>
#include <itkNrrdImageIO.h>

namespace voxflow {
namespace {

itk::ImageIOBase::Pointer io_for(const std::filesystem::path& path) {
  itk::ImageIOBase::Pointer io = itk::NiftiImageIO::New();
  if (path.extension() == ".mha" || path.extension() == ".mhd") io = itk::MetaImageIO::New();
  if (path.extension() == ".nrrd" || path.extension() == ".nhdr") io = itk::NrrdImageIO::New();
  io->SetFileName(path.string());
  return io;
}

void select_all(itk::ImageIOBase& io) {
  itk::ImageIORegion region(io.GetNumberOfDimensions());
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) region.SetSize(axis, io.GetDimensions(axis));
  io.SetIORegion(region);
}

template <typename... Pixels>
void set_component_type(itk::ImageIOBase& io, const std::type_info& pixel) {
  ((pixel == typeid(Pixels) ? io.SetComponentType(itk::ImageIOBase::MapPixelType<Pixels>::CType) : void()), ...);
}

}  // namespace

void write_with_itk(const std::filesystem::path& path, const ItkImage& image, const std::type_info& pixel,
                    bool compress) {
  const auto io = io_for(path);
  io->SetNumberOfDimensions(3);
  for (int axis = 0; axis < 3; ++axis) {
    const Vec3 direction = image.grid.direction.column(axis);
    io->SetDimensions(axis, image.grid.size[axis]);
    io->SetSpacing(axis, image.grid.spacing[axis]);
    io->SetOrigin(axis, image.grid.origin[axis]);
    io->SetDirection(axis, std::vector(direction.values.begin(), direction.values.end()));
  }
  set_component_type<std::uint8_t, std::int8_t, std::uint16_t, std::int16_t, std::uint32_t, std::int32_t, std::uint64_t,
                     std::int64_t, float, double>(*io, pixel);
  io->SetPixelType(image.channels == 1 ? itk::IOPixelEnum::SCALAR : itk::IOPixelEnum::VECTOR);
  io->SetNumberOfComponents(image.channels);
  io->SetUseCompression(compress);
  select_all(*io);
  io->Write(image.voxels.data());
}

ItkImage read_with_itk(const std::filesystem::path& path) {
  const auto io = io_for(path);
  io->ReadImageInformation();
  ItkImage image;
  const int rank = static_cast<int>(io->GetNumberOfDimensions());
  for (int axis = 0; axis < rank; ++axis) {
    image.grid.size[axis] = static_cast<int>(io->GetDimensions(axis));
    image.grid.spacing[axis] = io->GetSpacing(axis);
    image.grid.origin[axis] = io->GetOrigin(axis);
    for (int world = 0; world < rank; ++world) image.grid.direction[world][axis] = io->GetDirection(axis)[world];
  }
  image.channels = static_cast<int>(io->GetNumberOfComponents());
  image.voxels.resize(io->GetImageSizeInBytes());
  select_all(*io);
  io->Read(image.voxels.data());
  return image;
}

}  // namespace voxflow
