// The self-similarity context, MIND-SSC (Heinrich, Jenkinson, Papież, Brady and Schnabel, 2013).
#ifndef FEATURES_CL
#define FEATURES_CL

#include "sites.cl"

#define FEATURES 12

// Lifts the patch distances of faint images into the range where halves keep their digits.
#define DISTANCE_SCALE 16384.0f

#endif
