#include "io/transformix.h"

#include <fmt/format.h>

#include "io/file_fault.h"
#include "io/file_stamp.h"
#include "io/formats.h"
#include "io/input_file.h"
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

/// The field is written first, so one that is newer than its parameters has been changed.
bool is_field_of_own_parameters(const std::filesystem::path& field, const std::filesystem::path& parameters) {
  const std::optional<FileState> state = state_of(parameters);
  if (!state || state_of(field).value_or(FileState()).written > state->written) return false;
  const std::size_t name_at = transformix_template.find("{}");
  const std::string_view after_name = transformix_template.substr(name_at + 2);
  const std::string sequel =
      fmt::format("/{}{}", field.filename().string(), after_name.substr(0, after_name.find("\n\n")));
  constexpr std::size_t longest_start = 8192;
  const Bytes start = naming_file(parameters, [&] { return InputFile(parameters).read(0, longest_start); });
  return start.text().starts_with(transformix_template.substr(0, name_at)) &&
         start.text().find(sequel) != std::string_view::npos;
}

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

void write_transformix(Outputs& outputs, const std::filesystem::path& parameters, const Field& field,
                       const Warn& warn) {
  const std::filesystem::path field_name = transformix_field_name(parameters);
  if (state_of(field_name)) {
    if (!is_field_of_own_parameters(field_name, parameters)) {
      throw DataError(field_name, fmt::format("would be replaced, but it is not the untouched field that voxflow wrote "
                                              "with {}; move or remove it, or choose another name with -o",
                                              parameters.string()));
    }
    if (warn)
      warn(fmt::format("{}: the field of the earlier {} is replaced", field_name.string(), parameters.string()));
  }
  const Grid& grid = field.grid;
  const auto spaced = [](const Vec3& vector) { return fmt::to_string(fmt::join(vector.values, " ")); };
  write_field(outputs, field_name, field);
  write_text(outputs, parameters,
             fmt::format(transformix_template, field_name.string(), fmt::join(grid.size, " "), spaced(grid.spacing),
                         spaced(grid.origin), spaced(grid.direction.column(0)), spaced(grid.direction.column(1)),
                         spaced(grid.direction.column(2))));
}

}  // namespace voxflow
