#include "io/transform/field_file.h"

#include <algorithm>
#include <cmath>

#include "io/files/file_fault.h"
#include "io/image/nifti/nifti.h"
#include "io/image/nifti/nifti_intents.h"
#include "io/image/nrrd/nrrd.h"
#include "io/image/to_float.h"
#include "io/image/write.h"
#include "io/transform/held_alignment.h"
#include "io/transform/npy.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

Convention choose_convention(const fs::path& path, const VectorMeaning& meaning, std::optional<Convention> given,
                             const Warn& warn) {
  if (meaning.candidates.empty()) throw FileFault("holds {}", meaning.finding);
  const bool is_stated = meaning.finding.empty();
  if (!given && !is_stated) {
    throw FileFault("holds {}; {}", meaning.finding, conversion_advice(path, meaning.candidates));
  }
  const ConventionTraits& stated = traits_of(meaning.candidates.front());
  if (given && meaning.candidates.size() == 1 &&
      (traits_of(*given).space != stated.space || traits_of(*given).stored != stated.stored)) {
    warn(fmt::format("is read as {}, although its header says {}", traits_of(*given).name, stated.name));
  }
  return given.value_or(meaning.candidates.front());
}

/// What the shape adds to the header's own word.
VectorMeaning meaning_with_shape(const ImageHeader& header) {
  using enum Convention;
  if (header.channels > 1 || header.candidates.empty() ||
      traits_of(header.candidates.front()).space == VectorSpace::fsl) {
    return {header.candidates, header.foreign_vectors};
  }
  if (header.frames == 3) {
    return {{voxels_xyzc, fsl_relative, fsl_absolute}, "an array x, y, z, 3 of no stated convention"};
  }
  if (header.grid.size[0] == 3 && header.frames > 1) {
    return {{voxels_cxyz, voxels_czyx}, "an array of no stated convention"};
  }
  throw FileFault("is not a displacement field: it has 1 value(s) in each voxel, not 3");
}

void require_floats(const ImageHeader& header) {
  if (is_integer(header.type) && header.slope == 1) {
    throw FileFault("is not a displacement field: it holds integers, as a colour image does");
  }
}

/// Three channels or three frames; a single slice may have two channels.
Field vectors_in_voxels(const ImageFile& image) {
  const ImageHeader& header = image.header;
  const bool in_frames = header.channels == 1 && header.frames == 3;
  if (!in_frames && header.channels != 3 && !(header.channels == 2 && header.grid.size[2] == 1)) {
    throw FileFault("is not a displacement field: it has {} value(s) in each voxel, not 3", header.channels);
  }
  if (!in_frames && header.frames > 1) throw FileFault("is a series of {} fields; one is needed", header.frames);
  const Bytes voxels = image.load();
  Field field(header.grid);
  for (int axis = 0; axis < (in_frames ? 3 : header.channels); ++axis)
    channel_as_floats(header, voxels, in_frames ? axis : 0, in_frames ? 0 : axis, field.writable(axis));
  return field;
}

Field decoded_array(const NumberArray& array, Convention convention, const PairGrids& grids) {
  Field field = vectors_of(array, convention, grids.fixed.value());
  decode_vectors(field, traits_of(convention), grids.moving);
  return field;
}

Field read_npy_field(const fs::path& path, std::optional<Convention> given, const PairGrids& grids) {
  using enum Convention;
  const NumberArray array = read_npy(path);
  if (!given || traits_of(*given).space != VectorSpace::voxels) {
    const bool components_last = !array.shape.empty() && array.shape.back() <= 3;
    throw FileFault("is an array, which has no grid; {}",
                    conversion_advice(path, components_last ? std::vector{voxels_xyzc, voxels_zyxc}
                                                            : std::vector{voxels_cxyz, voxels_czyx}));
  }
  return decoded_array(array, *given, grids);
}

Field read_image_field(const fs::path& path, std::optional<Convention> given, const PairGrids& grids,
                       const Warn& warn) {
  const bool is_array = given && traits_of(*given).space == VectorSpace::voxels;
  // An array's geometry is not used, so its flaws do not matter.
  const ImageFile image = open_image(path, "", is_array ? [](const std::string&) {} : warn,
                                     is_array ? OnShear::keep : OnShear::interpolate);
  const ImageHeader& header = image.header;
  if (given == Convention::slicer && !header.pixdim) given = Convention::itk;
  const VectorMeaning meaning = meaning_with_shape(header);
  require_floats(header);
  const Convention convention = choose_convention(path, meaning, given, warn);
  if (is_array) return decoded_array(array_of(image), convention, grids);

  const ConventionTraits& traits = traits_of(convention);
  const bool is_niftyreg =
      convention == Convention::niftyreg_deformation || convention == Convention::niftyreg_displacement;
  if (is_niftyreg && !header.is_oriented) {
    throw FileFault("has neither an sform nor a qform, so NiftyReg and ITK place it differently");
  }
  // Positions cannot go on beyond the stored grid as displacements do.
  if (header.sheared_grid && (traits.space == VectorSpace::fsl || traits.stored == StoredAs::positions))
    throw FileFault("its axes are sheared, which is not supported for {}; register to a rectangular image",
                    traits.name);
  Field field = vectors_in_voxels(image);
  if (traits.space == VectorSpace::fsl && grids.fixed && grids.fixed->size == field.grid.size) {
    field.grid = *grids.fixed;
  } else if (traits.space == VectorSpace::fsl) {
    require_fsl_geometry(header);
  }
  decode_vectors(field, traits, grids.moving);
  if (header.channels == 2) std::ranges::fill(field.writable(2), 0);
  field.ends_at_border = header.remark == warp_remark;
  return field;
}

/// ITK's file, with the lines by which 3D Slicer tells a transform from an image.
std::string slicer_nrrd_content(const Field& field) {
  const Image image = allocate_image({.grid = field.grid, .channels = 3});
  for (int axis = 0; axis < 3; ++axis) copy_pixels(field.volume(0, axis), image.volume(0, axis), field.grid.voxels());
  const std::string usual = nrrd_header({image});
  const std::size_t fields_at = usual.find('\n');
  std::string content = fmt::format(
      "NRRD0005{}measurement frame: (1,0,0) (0,1,0) (0,0,1)\ndisplacement field type:=resampling\n"
      "intent_code:=1006\n\n",
      usual.substr(fields_at, usual.size() - fields_at - 1));
  content.append(reinterpret_cast<const char*>(image.data.get()), image.values() * sizeof(float));
  return content;
}

}  // namespace

void require_fsl_geometry(const ImageHeader& header) {
  if (!header.pixdim) throw FileFault("is not NIfTI; FSL's coordinates depend on the very file that FSL reads");
  if (!header.is_oriented) throw FileFault("has neither an sform nor a qform, so FSL and ITK place it differently");
  if (header.sheared_grid) throw FileFault("its axes are sheared, and FSL's coordinates take no account of that");
  for (int axis = 0; axis < 3; ++axis) {
    if (!(std::abs((*header.pixdim)[axis] / header.grid.spacing[axis] - 1) < 1e-3)) {
      throw FileFault("its pixdim, by which FSL counts, is not the spacing of its grid in millimetres");
    }
  }
}

Field read_field_as(const fs::path& path, std::optional<Convention> convention, const PairGrids& grids,
                    const Warn& warn) {
  return naming_file(path, [&] {
    if (extension_of(path) == ".npz") throw FileFault("is an archive of arrays; save the field alone with numpy.save");
    const Warn warn_of_file = [&](const std::string& message) {
      if (warn) warn(path.string() + ": " + message);
    };
    Field field = extension_of(path) == ".npy" ? read_npy_field(path, convention, grids)
                                               : read_image_field(path, convention, grids, warn_of_file);
    require_finite(field);
    return field;
  });
}

void check_field_name(const fs::path& path, Convention convention) {
  if (convention == Convention::itk) return check_image_name(path);
  const auto require = [&](bool is_met, std::string_view endings) {
    if (is_met || is_null_device(path)) return;
    throw DataError(path, fmt::format("for {}, the name must end in {}", traits_of(convention).name, endings));
  };
  const std::string extension = extension_of(path);
  if (convention == Convention::slicer) {
    require(has_nifti_name(path) || extension == ".nrrd", ".nii, .nii.gz or .nrrd");
  } else if (convention == Convention::voxels_xyzc) {
    require(has_nifti_name(path) || extension == ".npy", ".nii, .nii.gz or .npy");
  } else if (traits_of(convention).space == VectorSpace::voxels) {
    require(extension == ".npy", ".npy");
  } else {
    require(has_nifti_name(path), ".nii or .nii.gz");
  }
}

void write_field_as(Outputs& outputs, const fs::path& path, Field field, Convention convention,
                    const std::optional<Grid>& moving) {
  check_field_name(path, convention);
  if (convention == Convention::itk)
    return field.ends_at_border ? write_warp(outputs, path, field) : write_image(outputs, path, field);
  if (extension_of(path) == ".nrrd") return write_text(outputs, path, slicer_nrrd_content(field));
  const ConventionTraits& traits = traits_of(convention);
  encode_vectors(field, traits, moving);
  if (extension_of(path) == ".npy") return write_text(outputs, path, npy_content(array_of(field, convention)));
  ImageLayout layout{.grid = field.grid, .interleaved = false};
  (traits.counts_voxels() ? layout.frames : layout.channels) = 3;
  write_image(outputs, path, {layout, field.data}, intent_of(convention));
}

}  // namespace voxflow
