#include "solver/pyramid/file_field.h"

#include "ops/basic/arithmetic.h"
#include "solver/deform/initial_field.h"
#include "solver/pyramid/rescale.h"

namespace voxflow {
namespace {

/// field + sign·other, in place.
StoredPlanes summed_fields(const SolverJob& job, const StoredPlanes& field, double sign, const StoredPlanes& other) {
  return StoredPlanes::computed(job, field.size(), 3, Format::Float, [&](const Box& box) {
    Planes sum = field.load(box);
    combine(job.device, 1, sum, sign, other.load(box), sum);
    return sum;
  });
}

}  // namespace

StoredPlanes field_on_file(const SolverJob& job, const StoredPlanes& field, const Level& finest, const Level& file,
                           const Affine& alignment, const Field* initial_field) {
  if (initial_field == nullptr) return raised_field(job, field, finest, file);
  const StoredPlanes change = summed_fields(job, field, -1, rest_of(job, *initial_field, alignment, finest));
  const StoredPlanes start = rest_of(job, *initial_field, alignment, file);
  return summed_fields(job, start, 1, raised_field(job, change, finest, file));
}

}  // namespace voxflow
