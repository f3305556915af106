#ifndef COUNTING_CL
#define COUNTING_CL

#include "sites.cl"

// A work-group of one work-item needs no atomics, which are slow on a CPU.
INLINE void add_locally(local uint* counter, uint amount) {
#if GROUP_ITEMS == 1
  *counter += amount;
#else
  atomic_add(counter, amount);
#endif
}

#endif
