// Second-order total generalised variation (Bredies, Kunisch and Pock, 2010): |∇y − s| + α·|E s|, where the slope s
// follows the smooth part of the gradient, and E is the symmetrised gradient.
#ifndef TGV_CL
#define TGV_CL

#include "stencil.cl"

// Mirrors SlopeSteps in src/ops/tgv/tgv.cpp.
typedef struct {
  float primal_step;
  float dual_step;
  float per_spacing[3];
  float alpha;
} SlopeSteps;

// s has p's planes, 3·axis + component, and like p it lies between a voxel and the next. The dual variable q of E s has
// six planes for each component: the diagonal, then the mixed entry that leaves out each axis.
enum { CURVATURE_PLANES = 18 };
#define PURE(component, axis) (6 * (component) + (axis))
#define MIXED(component, without) (6 * (component) + 3 + (without))

// A mixed entry stands for two, each of which is a mean of two derivatives.
#define MIXED_SCALE 0.70710678f

#endif
