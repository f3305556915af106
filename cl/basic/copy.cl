// The yardstick for every other kernel's use of memory bandwidth.
#include "sites.cl"

KERNEL copy(Layout layout, const global float* restrict source, global float* restrict target) {
  FOR_EACH_SITE(site, layout) STORE(target, layout, 0, site, LOAD(source, layout, 0, site));
}
