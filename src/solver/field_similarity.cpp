#include "solver/field_similarity.h"

#include "core/geometry/closest_affine.h"
#include "solver/assessment.h"
#include "solver/deform/initial_field.h"
#include "solver/pyramid/preparation.h"
#include "solver/pyramid/sharpness.h"

namespace voxflow {

Summary assess_field(Device& device, const Volume& fixed, const Volume& moving, const Field& field,
                     const Options& options) {
  const SolverJob job{device, options, storage_for(options.precision, device.info()), false};
  const Pair pair{fixed, moving};
  const SolverGrids grids = native_grids(pair, options);
  const Level finest = plan_levels(pair, grids, options).back();
  PreparedPair prepared = prepare_pair(job, pair, grids, {});
  match_sharpness(job, finest, closest_affine(field), prepared.data);
  Summary summary;
  conclude_assessment(assess(job, prepared.data[0], finest, rest_of(job, field, {}, finest), {}), options, false, {},
                      summary);
  return summary;
}

}  // namespace voxflow
