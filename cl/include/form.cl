// Several residuals add up to a quadratic form ½·y·Ay + b·y at each voxel, with the step size τ in it.
#ifndef FORM_CL
#define FORM_CL

#include "layout.cl"

// Its planes: the symmetric A, then b.
enum { DIAGONAL = 0, OFF_DIAGONAL = 3, LINEAR = 6, FORM_PLANES = 9 };

// One residual adds at most this to the trace of A. More would make the 3×3 system ill-conditioned.
#define MOST_STIFFNESS 100.0f

INLINE floatN entry_of(const floatN form[FORM_PLANES], int row, int column) {
  return form[row == column ? DIAGONAL + row : OFF_DIAGONAL + 3 - row - column];
}

// Adds ½·(residual + gradient·y)², but for a constant.
INLINE void add_square(floatN form[FORM_PLANES], const floatN gradient[3], floatN residual) {
  FOR_EACH_AXIS(c) {
    form[DIAGONAL + c] += gradient[c] * gradient[c];
    form[OFF_DIAGONAL + c] += gradient[(c + 1) % 3] * gradient[(c + 2) % 3];
    form[LINEAR + c] += gradient[c] * residual;
  }
}

#endif
