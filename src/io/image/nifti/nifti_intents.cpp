#include "io/image/nifti/nifti_intents.h"

#include <fmt/format.h>
#include <nifti1.h>

namespace voxflow {
namespace {

constexpr int fsl_warp_intent = 2006;
constexpr int last_fnirt_intent = 2009;
constexpr int first_topup_intent = 2016;
constexpr int last_topup_intent = 2018;

// NiftyReg's files have ITK's shape and intent code; only these tell them apart.
constexpr std::string_view niftyreg_intent_name = "NREG_TRANS";
constexpr float niftyreg_deformation_kind = 0;
constexpr float niftyreg_displacement_kind = 1;

/// For channels. Tensors count along the voxel axes, as in ANTs, and vectors along L, P and S, as in ITK.
Quantity quantity_of_code(int code, const ImageLayout& layout) {
  if (code == NIFTI_INTENT_SYMMATRIX && (layout.channels == 3 || layout.channels == 6)) return Quantity::tensor_voxel;
  if (code == NIFTI_INTENT_GENMATRIX && layout.channels == 9) return Quantity::tensor_voxel;
  if (code == NIFTI_INTENT_DISPVECT && (layout.channels == 2 || layout.channels == 3)) return Quantity::vector_ras;
  if (code == NIFTI_INTENT_VECTOR) return itk_vector_quantity(layout);
  return code == NIFTI_INTENT_NONE || layout.channels == 1 ? Quantity::unstated : Quantity::scalars;
}

int code_of_channels(const ImageLayout& layout) {
  if (layout.quantity == Quantity::vector_ras) return NIFTI_INTENT_DISPVECT;
  if (layout.tensor_rows != TensorRows::none || (is_tensor(layout.quantity) && layout.channels == 3))
    return NIFTI_INTENT_SYMMATRIX;
  // ITK misreads channels that have any other code.
  return NIFTI_INTENT_VECTOR;
}

}  // namespace

bool is_nifti_colour(const ImageLayout& layout) {
  return layout.type == PixelType::uint8 && layout.interleaved && (layout.channels == 3 || layout.channels == 4);
}

VectorMeaning meaning_of(const NiftiIntent& intent) {
  using enum Convention;
  const int code = intent.code.value_or(NIFTI_INTENT_NONE);
  if (intent.name.starts_with(niftyreg_intent_name)) {
    if (intent.parameter == niftyreg_deformation_kind) return {{niftyreg_deformation}};
    if (intent.parameter == niftyreg_displacement_kind) return {{niftyreg_displacement}};
    return {{},
            "a NiftyReg control-point grid or velocity field; make a dense field of it with "
            "`reg_transform -ref FIXED -disp THIS_FILE field.nii.gz`"};
  }
  if (intent.name == traits_of(fsl_absolute).name) {
    return {{fsl_absolute}, "an absolute FSL warp, which does not state the moving image's grid"};
  }
  if (code == fsl_warp_intent) {
    return {{fsl_relative, fsl_absolute}, "an FSL warp, which states neither its kind nor the moving image's grid"};
  }
  if (code > fsl_warp_intent && code <= last_fnirt_intent) {
    return {{},
            "FNIRT's coefficients; make a relative warp of them with "
            "`fnirtfileutils --in=THIS_FILE --ref=FIXED --withaff --out=warp`"};
  }
  if (code >= first_topup_intent && code <= last_topup_intent) return {{}, "a field map of FSL's topup, not a warp"};
  if (code == NIFTI_INTENT_DISPVECT) return {{slicer}};
  if (code != NIFTI_INTENT_VECTOR) {
    return {{itk, ras, voxels_xyzc}, fmt::format("vectors of no stated convention (intent {})", code)};
  }
  // ITK writes no name.
  if (intent.name.empty()) return {{itk}};
  if (parse_quantity(intent.name)) return {{itk, ras}, fmt::format("values that are marked as {}", intent.name)};
  return {{itk, ras, niftyreg_deformation}, fmt::format("vectors that another program calls {:?}", intent.name)};
}

void read_quantity(const NiftiIntent& intent, ImageHeader& header) {
  const int code = intent.code.value_or(NIFTI_INTENT_NONE);
  // Some programs put the components on the fourth axis, where the standard has time.
  if (code == NIFTI_INTENT_SYMMATRIX && header.channels == 1 && header.frames == 6)
    std::swap(header.frames, header.channels);
  if (code == NIFTI_INTENT_SYMMATRIX && header.channels == 6) header.tensor_rows = TensorRows::lower;
  ImageLayout values = header;
  if (values.channels == 1 && values.frames == 3 && (code == NIFTI_INTENT_VECTOR || code == NIFTI_INTENT_DISPVECT))
    std::swap(values.frames, values.channels);
  if (header.slope != 1) values.type = PixelType::float32;
  header.quantity = parse_quantity(intent.name).value_or(quantity_of_code(code, values));
  if (intent.name.starts_with(niftyreg_intent_name))
    header.quantity = intent.parameter == niftyreg_displacement_kind ? Quantity::vector_ras : Quantity::scalars;
}

NiftiIntent intent_of(Convention convention) {
  const ConventionTraits& traits = traits_of(convention);
  if (convention == Convention::niftyreg_deformation || convention == Convention::niftyreg_displacement) {
    return {NIFTI_INTENT_VECTOR, std::string(niftyreg_intent_name),
            traits.stored == StoredAs::positions ? niftyreg_deformation_kind : niftyreg_displacement_kind};
  }
  if (traits.space == VectorSpace::ras) return {NIFTI_INTENT_DISPVECT};
  // FSL takes any file with its warp intent as relative, and follows --abs only for the others.
  if (convention == Convention::fsl_absolute) return {NIFTI_INTENT_NONE, std::string(traits.name)};
  if (convention == Convention::fsl_relative) return {fsl_warp_intent};
  return {};
}

NiftiIntent intent_of(const ImageLayout& layout) {
  const int code = layout.channels == 1 || is_nifti_colour(layout) ? NIFTI_INTENT_NONE : code_of_channels(layout);
  NiftiIntent intent{code};
  if (code == NIFTI_INTENT_SYMMATRIX) intent.parameter = layout.channels == 6 ? 3 : 2;
  const Quantity quantity = written_quantity(layout);
  if (quantity != quantity_of_code(code, layout)) intent.name = name_of(quantity);
  return intent;
}

}  // namespace voxflow
