#include "solver/pyramid/rescale.h"

#include "ops/basic/arithmetic.h"
#include "ops/image/pyramid.h"

namespace voxflow {
namespace {

/// With `of_vector`, it is a field whose vectors are then multiplied by that.
StoredPlanes reduced_planes(const SolverJob& job, const StoredPlanes& source, const Size3& size,
                            const std::optional<Mat3>& of_vector = {}) {
  if (!source || (source.size() == size && !of_vector)) return source;
  const Rescaling rescaling = Rescaling::reducing(source.size(), size);
  return StoredPlanes::computed(job, size, source.components(), source.format(), [&](const Box& box) {
    Planes part = rescaling.part(box).apply(job.device, source.load(rescaling.needs(box)), box.size);
    if (of_vector) map_field(job.device, part, *of_vector, {0 * Mat3{}}, part);
    return part;
  });
}

}  // namespace

Comparison reduced(const SolverJob& job, const Comparison& finer, const Level& level) {
  const auto on = [&](const Grid& grid, const StoredImage& image) {
    return StoredImage{reduced_planes(job, image.image, grid.size), reduced_planes(job, image.mask, grid.size)};
  };
  return {finer.term, finer.fixed_on ? finer.fixed_on(level) : on(level.fixed, finer.fixed),
          on(level.moving, finer.moving), finer.finest_level};
}

StoredPlanes reduced_field(const SolverJob& job, const StoredPlanes& field, const Level& from, const Level& to) {
  return from.number == to.number ? field : reduced_planes(job, field, to.fixed.size, to.units_from(from));
}

StoredPlanes raised_field(const SolverJob& job, const StoredPlanes& field, const Level& from, const Level& to) {
  const Rescaling rescaling = Rescaling::raising(from.fixed.size, to.fixed.size);
  return StoredPlanes::computed(job, to.fixed.size, 3, Format::Float, [&](const Box& box) {
    const Planes coarse = field.load(rescaling.needs(box));
    map_field(job.device, coarse, to.units_from(from), {0 * Mat3{}}, coarse);
    return rescaling.part(box).apply(job.device, coarse, box.size);
  });
}

}  // namespace voxflow
