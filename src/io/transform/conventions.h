#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace voxflow {

/// The ways in which programs store a map from fixed to moving points. docs/conventions.md explains each.
enum class Convention {
  itk,
  slicer,
  ras,
  niftyreg_displacement,
  niftyreg_deformation,
  fsl_relative,
  fsl_absolute,
  voxels_xyzc,
  voxels_cxyz,
  voxels_czyx,
  voxels_zyxc,
  transformix,
  aladin,
  flirt
};

enum class VectorSpace { lps, ras, fsl, voxels };

enum class StoredAs { displacements, positions, matrix };

struct ConventionTraits {
  std::string_view name;
  VectorSpace space;
  StoredAs stored;
  std::string_view summary;

  /// Whether its numbers mean nothing without the grids of the two images.
  bool counts_voxels() const { return space == VectorSpace::fsl || space == VectorSpace::voxels; }
};

/// In the order of `Convention`.
inline constexpr auto conventions = std::to_array<ConventionTraits>({
    {"itk", VectorSpace::lps, StoredAs::displacements, "voxflow, ITK and ANTs: LPS mm; also .h5, .mat and .tfm"},
    {"slicer", VectorSpace::ras, StoredAs::displacements, "3D Slicer: RAS mm in NIfTI (intent 1006), LPS mm in NRRD"},
    {"ras", VectorSpace::ras, StoredAs::displacements, "displacements in RAS mm, whatever the format"},
    {"niftyreg-displacement", VectorSpace::ras, StoredAs::displacements, "as from reg_transform -disp"},
    {"niftyreg-deformation", VectorSpace::ras, StoredAs::positions, "as from reg_transform -def: RAS positions"},
    {"fsl-relative", VectorSpace::fsl, StoredAs::displacements, "as from fnirt --fout, and for applywarp --rel"},
    {"fsl-absolute", VectorSpace::fsl, StoredAs::positions, "for applywarp --abs"},
    {"voxels-xyzc", VectorSpace::voxels, StoredAs::displacements, "an array x, y, z, 3: Learn2Reg and VoxelMorph"},
    {"voxels-cxyz", VectorSpace::voxels, StoredAs::displacements,
     "3, x, y, z: scikit-image or PyTorch on nibabel's arrays"},
    {"voxels-czyx", VectorSpace::voxels, StoredAs::displacements,
     "3, z, y, x: the same on SimpleITK's or tifffile's arrays"},
    {"voxels-zyxc", VectorSpace::voxels, StoredAs::displacements, "z, y, x, 3, with the components in z, y, x order"},
    {"transformix", VectorSpace::lps, StoredAs::displacements,
     "a parameter file NAME.txt and NAME_field.mha; written only"},
    {"aladin", VectorSpace::ras, StoredAs::matrix, "the affine matrix of NiftyReg's reg_aladin"},
    {"flirt", VectorSpace::fsl, StoredAs::matrix, "the affine matrix of FSL's flirt"},
});

inline const ConventionTraits& traits_of(Convention convention) { return conventions[static_cast<int>(convention)]; }

std::optional<Convention> parse_convention(std::string_view name);

/// Whether `voxflow convert --from` needs `--fixed` for it. It needs `--moving` for all that count voxels.
bool lacks_fixed_grid(Convention convention);

/// What a header says about the vectors in its voxels.
struct VectorMeaning {
  /// One if the header settles it, and none if the file is no dense field.
  std::vector<Convention> candidates{Convention::itk};
  std::string finding{};  ///< What the file holds, unless it is sure to be a field in its one candidate's convention.
};

/// The name as one word of a shell command.
std::string as_command_word(const std::filesystem::path& file);

/// Asks for the convention of `file`, with the command that converts it from each of the candidates.
std::string conversion_advice(const std::filesystem::path& file, const std::vector<Convention>& candidates);

}  // namespace voxflow
