#include "io/transformix.h"

#include <fmt/format.h>

#include "core/error.h"
#include "io/formats.h"
#include "io/write.h"

namespace voxflow {
namespace {

// elastix would take the nearest voxel's displacement without the first InterpolationOrder.
constexpr std::string_view transformix_template = R"((Transform "DeformationFieldTransform")
(DeformationFieldFileName "{}")
(DeformationFieldInterpolationOrder 1)
(NumberOfParameters 0)
(InitialTransformParametersFileName "NoInitialTransform")
(HowToCombineTransforms "Compose")

(FixedImageDimension 3)
(MovingImageDimension 3)
(FixedInternalImagePixelType "float")
(MovingInternalImagePixelType "float")
(Size {})
(Index 0 0 0)
(Spacing {})
(Origin {})
(Direction {} {} {})
(UseDirectionCosines "true")

(Resampler "DefaultResampler")
(ResampleInterpolator "FinalBSplineInterpolator")
(FinalBSplineInterpolationOrder 1)
(DefaultPixelValue 0)
(ResultImageFormat "nii.gz")
(ResultImagePixelType "float")
)";

}  // namespace

std::filesystem::path transformix_field_name(const std::filesystem::path& parameters) {
  if (extension_of(parameters) != ".txt") throw DataError(parameters, "for transformix, the name must end in .txt");
  // transformix looks for a relative name in its working folder.
  const std::filesystem::path folder = std::filesystem::weakly_canonical(absolute(parameters).parent_path());
  std::filesystem::path field = folder / parameters.stem() += "_field.mha";
  const std::string name = field.string();
  if (const std::size_t at = name.find_first_of(",;!@#$%&|<>?\"\t\r\n"); at != std::string::npos) {
    throw DataError(parameters,
                    fmt::format("transformix cannot read the {:?} in the path {:?}; choose another", name[at], name));
  }
  return field;
}

void write_transformix(Outputs& outputs, const std::filesystem::path& parameters, const Field& field) {
  const std::filesystem::path field_name = transformix_field_name(parameters);
  const Grid& grid = field.grid;
  const auto spaced = [](const Vec3& vector) { return fmt::to_string(fmt::join(vector.values, " ")); };
  write_field(outputs, field_name, field);
  write_text(outputs, parameters,
             fmt::format(transformix_template, field_name.string(), fmt::join(grid.size, " "), spaced(grid.spacing),
                         spaced(grid.origin), spaced(grid.direction.column(0)), spaced(grid.direction.column(1)),
                         spaced(grid.direction.column(2))));
}

}  // namespace voxflow
