#ifndef NEIGHBOURHOOD_CL
#define NEIGHBOURHOOD_CL

#include "stencil.cl"

// The least value at a site and its six neighbours.
INLINE floatN least_around(Stencil values, Site site) {
  floatN least = here(values, 0, site);
  FOR_EACH_AXIS(axis)
    least = min_of(least, min_of(beside(values, 0, site, axis, -1), beside(values, 0, site, axis, 1)));
  return least;
}

#endif
