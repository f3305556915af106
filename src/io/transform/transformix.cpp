#include "io/transform/transformix.h"

#include <fmt/format.h>

#include "core/geometry/same_grid.h"
#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/files/file_stamp.h"
#include "io/image/formats.h"
#include "io/image/read.h"
#include "io/image/write.h"
#include "io/text/table.h"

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

std::string field_checksum_comment(const std::filesystem::path& field) {
  return fmt::format("// Size and CRC-32 of the field that voxflow wrote: {}\n",
                     naming_file(field, [&] { return content_stamp(field); }));
}

/// Whether the parameters vouch for the file by its checksum, or else name it while it holds `field` already.
bool may_replace_field(const std::filesystem::path& file, const std::filesystem::path& parameters, const Field& field) {
  try {
    const std::string text = read_text_lines(parameters);
    if (text.find(field_checksum_comment(file)) != std::string::npos) return true;
    if (text.find(file.filename().string()) == std::string::npos) return false;
    const Field earlier = read_field(file, [](const std::string&) {});
    return grid_difference(earlier.grid, field.grid).empty() &&
           std::ranges::equal(earlier.components(), field.components(), std::ranges::equal);
  } catch (const std::runtime_error&) {
    return false;
  }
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
    if (!may_replace_field(field_name, parameters, field)) {
      throw DataError(field_name,
                      fmt::format("would be replaced, but it is not known as the untouched field that "
                                  "voxflow wrote with {}; move or remove it, or choose another name with {}",
                                  parameters.string(), setting("output")));
    }
    if (warn)
      warn(fmt::format("{}: the field of the earlier {} is replaced", field_name.string(), parameters.string()));
  }
  const Grid& grid = field.grid;
  const auto spaced = [](const Vec3& vector) { return fmt::to_string(fmt::join(vector.values, " ")); };
  write_image(outputs, field_name, field);
  const std::filesystem::path staged = outputs.staged_file(field_name);
  write_text(outputs, parameters,
             fmt::format(transformix_template, field_name.string(), fmt::join(grid.size, " "), spaced(grid.spacing),
                         spaced(grid.origin), spaced(grid.direction.column(0)), spaced(grid.direction.column(1)),
                         spaced(grid.direction.column(2))) +
                 (staged.empty() ? "" : "\n" + field_checksum_comment(staged)));
}

}  // namespace voxflow
