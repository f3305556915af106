#include "io/nifti_intents.h"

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

}  // namespace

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
  return {{itk, ras, niftyreg_deformation}, fmt::format("vectors that another program calls {:?}", intent.name)};
}

NiftiIntent intent_of(Convention convention) {
  const ConventionTraits& traits = traits_of(convention);
  if (convention == Convention::niftyreg_deformation || convention == Convention::niftyreg_displacement) {
    return {NIFTI_INTENT_VECTOR, std::string(niftyreg_intent_name),
            traits.stored == StoredAs::positions ? niftyreg_deformation_kind : niftyreg_displacement_kind};
  }
  if (traits.space == VectorSpace::ras) return {NIFTI_INTENT_DISPVECT};
  if (traits.space == VectorSpace::fsl) return {fsl_warp_intent};
  return {};
}

}  // namespace voxflow
