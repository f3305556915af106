// A mask holds 1 where a voxel is compared, RIM where it is at half the weight, CONTEXT where it counts only in the
// statistics of the windows around it, and 0 or less where it has no part. Coarse levels hold blends of these.
#ifndef TRUST_CL
#define TRUST_CL

#include "sites.cl"

#define RIM 0.75f
#define CONTEXT 0.5f

INLINE floatN weight_in_windows(floatN trust) { return min_of(trust * (1.0f / CONTEXT), 1.0f); }

INLINE floatN weight_of_residual(floatN trust) {
  return clamp_to((trust - CONTEXT) * (1.0f / (1.0f - CONTEXT)), 0.0f, 1.0f);
}

INLINE floatN weight_within_rim(floatN trust) { return clamp_to((trust - RIM) * (1.0f / (1.0f - RIM)), 0.0f, 1.0f); }

#endif
