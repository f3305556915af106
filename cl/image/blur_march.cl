// A Gaussian blur in one pass over memory: target = own_share·source + blurred_share·blurred.
#include "sites.cl"

#define INPUTS 1
#define SUMS 1

typedef struct {
  Layout layout;
  Plane source;
  Plane target;
  float own_share;
  float blurred_share;
} Pass;

INLINE Plane input_plane(Pass pass, int input) { return later_plane(pass.source, pass.layout, input); }

INLINE void summands(const float inputs[INPUTS], float values[SUMS]) { values[0] = inputs[0]; }

INLINE void finish(Pass pass, Site site, const floatN blurred[SUMS]) {
  floatN value = pass.blurred_share * blurred[0];
  if (pass.own_share != 0.0f) value += pass.own_share * load_lanes(pass.source, site.offset);
  store_lanes(pass.target, site.offset, value);
}

#include "march.cl"

// Each work-group serves one component.
KERNEL blur_march(Layout layout, March march, const global float* restrict scales, int components, float own_share,
                  float blurred_share, const global SOURCE* restrict source, global TARGET* restrict target) {
  local MarchRows rows;
  const int component = (int)get_group_id(2) % components;
  const Pass pass = {layout, PLANE(source, layout, component), PLANE(target, layout, component), own_share,
                     blurred_share};
  march_through(layout, march, (int)get_group_id(2) / components, scales, pass, &rows);
}
