#ifndef NEIGHBOURHOOD_CL
#define NEIGHBOURHOOD_CL

#include "stencil.cl"

// The least value at a site and its six neighbours.
INLINE real least_around(Stencil values, Site site) {
  real least = here(values, 0, site);
  FOR_EACH_AXIS(axis)
    least = lesser(least, lesser(beside(values, 0, site, axis, -1), beside(values, 0, site, axis, 1)));
  return least;
}

#endif
