// A mask holds 1 where a voxel is compared, CONTEXT where it counts only in the statistics of the windows around it,
// and 0 or less where it has no part. Coarse levels hold blends of these.
#ifndef TRUST_CL
#define TRUST_CL

#include "sites.cl"

#define CONTEXT 0.5f

INLINE real weight_in_windows(real trust) { return lesser(trust * (1.0f / CONTEXT), 1.0f); }

INLINE real weight_of_residual(real trust) { return within((trust - CONTEXT) * (1.0f / (1.0f - CONTEXT)), 0.0f, 1.0f); }

#endif
