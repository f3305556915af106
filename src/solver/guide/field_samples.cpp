#include "solver/guide/field_samples.h"

#include <algorithm>

namespace voxflow {

bool lies_in(const Box& box, const Vec3& position) {
  for (int axis = 0; axis < 3; ++axis) {
    const double from_face = position[axis] + 0.5 - box.first[axis];
    if (!(from_face >= 0 && from_face < box.size[axis])) return false;
  }
  return true;
}

std::vector<Vec3> sample_field(Device& device, const Planes& field, const std::vector<Vec3>& positions) {
  const Grid batch{{64, 64, 1}};
  const auto sample = [&](const Field& places) {
    const Planes samples = device.lease(batch.size, 3);
    resample(device, field, {0 * Mat3{}}, upload_part(device, places, whole(batch.size)), {}, std::nullopt, samples);
    return downloaded<Field>(device, samples, batch);
  };
  std::vector<Vec3> vectors(positions.size());
  if (device.is_rehearsing()) {
    sample(blank_image<Field>(device, batch, 3));
    return vectors;
  }
  for (std::size_t first = 0; first < positions.size(); first += batch.voxels()) {
    const std::size_t count = std::min(batch.voxels(), positions.size() - first);
    Field places(batch);
    for (int axis = 0; axis < 3; ++axis) {
      const std::span<float> plane = places.writable(axis);
      for (std::size_t i = 0; i < count; ++i) plane[i] = static_cast<float>(positions[first + i][axis]);
    }
    const Field samples = sample(places);
    const auto [x, y, z] = samples.components();
    for (std::size_t i = 0; i < count; ++i) vectors[first + i] = {x[i], y[i], z[i]};
  }
  return vectors;
}

std::vector<Vec3> sample_field(const SolverJob& job, const StoredPlanes& field, const std::vector<Vec3>& positions) {
  std::vector<Vec3> vectors(positions.size());
  job.for_each_block(field.size(), [&](const Box& core) {
    const Box box = grown(core, {1, 1, 1}, field.size());
    std::vector<std::size_t> numbers;
    std::vector<Vec3> own;
    for (std::size_t i = 0; i < positions.size() && !job.device.is_rehearsing(); ++i) {
      if (!lies_in(core, positions[i])) continue;
      numbers.push_back(i);
      own.push_back(positions[i] - Vec3(box.first[0], box.first[1], box.first[2]));
    }
    const std::vector<Vec3> samples = sample_field(job.device, field.load(box), own);
    for (std::size_t i = 0; i < numbers.size(); ++i) vectors[numbers[i]] = samples[i];
  });
  return vectors;
}

}  // namespace voxflow
