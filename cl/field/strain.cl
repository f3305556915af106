// The strain tensor of a displacement gradient, its eigenvalues and its norm.
#include "sites.cl"

#define JACOBI_SWEEPS 4

// `off_diagonal[r]` is the entry whose row and column are both not r.
typedef struct {
  floatN diagonal[3];
  floatN off_diagonal[3];
} Symmetric;

// The cyclic Jacobi method (Golub and Van Loan, 2013). The roots of the characteristic cubic would lose half their
// digits where two are equal, as in a uniaxial stretch.
INLINE Symmetric diagonalised(Symmetric m) {
  for (int sweep = 0; sweep < JACOBI_SWEEPS; ++sweep) {
    FOR_EACH_AXIS(r) {
      const int p = (r + 1) % 3;
      const int q = (r + 2) % 3;
      const floatN gap = 0.5f * (m.diagonal[q] - m.diagonal[p]);
      const floatN radius = sqrt(gap * gap + m.off_diagonal[r] * m.off_diagonal[r]) + 1e-18f;
      const floatN tangent = m.off_diagonal[r] / (gap < 0.0f ? gap - radius : gap + radius);
      const floatN cosine = 1.0f / sqrt(1.0f + tangent * tangent);
      const floatN with_p = m.off_diagonal[q];
      const floatN with_q = m.off_diagonal[p];
      m.diagonal[p] -= tangent * m.off_diagonal[r];
      m.diagonal[q] += tangent * m.off_diagonal[r];
      m.off_diagonal[r] = 0.0f;
      m.off_diagonal[q] = cosine * (with_p - tangent * with_q);
      m.off_diagonal[p] = cosine * (with_q + tangent * with_p);
    }
  }
  return m;
}

INLINE void order_pair(floatN values[3], int first) {
  const floatN low = min_of(values[first], values[first + 1]);
  values[first] = max_of(values[first], values[first + 1]);
  values[first + 1] = low;
}

// `quadratic` is 1 for the Green-Lagrange tensor, and 0 for small strains.
KERNEL strain(Layout layout, Map projection, float quadratic, const global float* restrict of_x,
              const global float* restrict of_y, const global float* restrict of_z, global float* restrict tensor,
              global float* restrict invariants) {
  FOR_EACH_SITE(site, layout) {
    floatN along[3][3];
    floatN projected[3][3];
    FOR_EACH_AXIS(axis) {
      along[axis][0] = LOAD(of_x, layout, axis, site);
      along[axis][1] = LOAD(of_y, layout, axis, site);
      along[axis][2] = LOAD(of_z, layout, axis, site);
      apply_map(projection, along[axis], projected[axis]);
    }
    Symmetric m;
    FOR_EACH_AXIS(r) {
      const int p = (r + 1) % 3;
      const int q = (r + 2) % 3;
      m.diagonal[r] = projected[r][r] + 0.5f * quadratic * dot3(along[r], along[r]);
      m.off_diagonal[r] = 0.5f * (projected[p][q] + projected[q][p] + quadratic * dot3(along[p], along[q]));
    }
    const floatN entries[6] = {m.diagonal[0], m.off_diagonal[2], m.off_diagonal[1],
                               m.diagonal[1], m.off_diagonal[0], m.diagonal[2]};
    FOR_EACH_COMPONENT(entry, 6) STORE(tensor, layout, entry, site, entries[entry]);
    STORE(invariants, layout, 3, site,
          sqrt(dot3(m.diagonal, m.diagonal) + 2.0f * dot3(m.off_diagonal, m.off_diagonal)));

    m = diagonalised(m);
    FOR_EACH_COMPONENT(step, 3) order_pair(m.diagonal, step % 2);
    FOR_EACH_AXIS(rank) STORE(invariants, layout, rank, site, m.diagonal[rank]);
  }
}
