#include "field/itk_spline.h"

#include "io/image/itk/module/itk_compiler.h"
#include "support/voxels.h"

#include <itkBSplineInterpolateImageFunction.h>
#include <itkLinearInterpolateImageFunction.h>

namespace voxflow {

std::function<double(const Vec3&)> itk_spline(const Volume& volume, int degree) {
  using ItkImage = itk::Image<float, 3>;
  const auto image = ItkImage::New();
  ItkImage::SizeType size;
  std::ranges::copy(volume.grid.size, size.begin());
  image->SetRegions(size);
  image->Allocate();
  std::ranges::copy(voxels_of(volume), image->GetBufferPointer());
  const auto spline = itk::BSplineInterpolateImageFunction<ItkImage>::New();
  spline->SetSplineOrder(degree);
  itk::InterpolateImageFunction<ItkImage>::Pointer interpolator = spline.GetPointer();
  // In the outer half of the border voxels, the two differ.
  if (degree == 1) interpolator = itk::LinearInterpolateImageFunction<ItkImage>::New();
  interpolator->SetInputImage(image);
  return [interpolator](const Vec3& index) {
    const itk::ContinuousIndex<double, 3> at(index.values.data());
    return interpolator->IsInsideBuffer(at) ? interpolator->EvaluateAtContinuousIndex(at) : NAN;
  };
}

}  // namespace voxflow
