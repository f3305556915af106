#include "cli/itk_warp.h"

#include "io/image/itk/module/itk_compiler.h"

#include <itkDisplacementFieldTransform.h>
#include <itkImageFileReader.h>
#include <itkMetaImageIO.h>
#include <itkNiftiImageIO.h>
#include <itkNrrdImageIO.h>
#include <itkResampleImageFilter.h>

namespace voxflow {
namespace {

itk::ImageIOBase::Pointer itk_format_of(const std::filesystem::path& file) {
  if (file.extension() == ".mha") return itk::MetaImageIO::New();
  if (file.extension() == ".nrrd") return itk::NrrdImageIO::New();
  return itk::NiftiImageIO::New();
}

template <typename Image>
Image::Pointer read_with_itk(const std::filesystem::path& file) {
  const auto reader = itk::ImageFileReader<Image>::New();
  reader->SetImageIO(itk_format_of(file));
  reader->SetFileName(file);
  reader->Update();
  return reader->GetOutput();
}

}  // namespace

std::vector<float> warp_with_itk(const std::filesystem::path& fixed, const std::filesystem::path& moving,
                                 const std::filesystem::path& field, float fill) {
  using Image = itk::Image<float, 3>;
  using Transform = itk::DisplacementFieldTransform<double, 3>;
  const auto transform = Transform::New();
  transform->SetDisplacementField(read_with_itk<Transform::DisplacementFieldType>(field));

  const auto resampler = itk::ResampleImageFilter<Image, Image>::New();
  resampler->SetInput(read_with_itk<Image>(moving));
  resampler->SetOutputParametersFromImage(read_with_itk<Image>(fixed));
  resampler->SetTransform(transform);
  resampler->SetDefaultPixelValue(fill);
  resampler->Update();
  const Image* warped = resampler->GetOutput();
  return {warped->GetBufferPointer(), warped->GetBufferPointer() + warped->GetBufferedRegion().GetNumberOfPixels()};
}

}  // namespace voxflow
