// ½·weight·|way|², the energy of the springs of add_pull before the step.
#include "sites.cl"

KERNEL pull_energy(Layout layout, const global float* restrict way, const global float* restrict weight,
                   global float* restrict energies) {
  FOR_EACH_SITE(site, layout) {
    floatN vector[3];
    FOR_EACH_AXIS(c) vector[c] = LOAD(way, layout, c, site);
    STORE(energies, layout, 0, site, 0.5f * LOAD(weight, layout, 0, site) * dot3(vector, vector));
  }
}
