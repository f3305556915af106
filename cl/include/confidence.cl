// What the kernels of the expected error share. Their images have a range of about 1, and NaN where they are missing.
#ifndef CONFIDENCE_CL
#define CONFIDENCE_CL

#include "sites.cl"

enum { SHARE, F, W, FF, WW, FW, PAIR_MOMENTS };
// The tensor's diagonal comes first, then the entry that leaves out each axis.
enum { ACROSS = 3, SQUARED_RESIDUAL = 6, COUNTED = 7 };

// Fainter texture is not raised to full contrast.
#define LEAST_VARIANCE 1.6e-5f
// Even identical images are not taken to match closer than a hundredth of their contrast.
#define LEAST_RESIDUAL 1e-4f
// Central differences let about this share of an oblique edge's strength seem to lie along it.
#define LEAK 0.005f

INLINE floatN if_finite(floatN tested, floatN value, floatN otherwise) {
  return fabs(tested) < INFINITY ? value : otherwise;
}

#endif
