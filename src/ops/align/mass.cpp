#include "ops/align/mass.h"

#include <algorithm>
#include <cmath>

namespace voxflow {
namespace {

/// Mirrors what a work-group of cl/align/mass.cl stores.
struct Moments {
  std::array<float, 3> first;
  float total;
  std::array<float, 3> second;
  float squares;
  float voxels;
  std::array<float, 3> unused;
};

double standard_deviation(double count, double sum, double squares) {
  const double mean = sum / count;
  return std::sqrt(std::max(squares / count - mean * mean, 0.0));
}

}  // namespace

Mass measure_mass(Device& device, const MaskedImage& source) {
  const Size3& size = source.image.size();
  const Kernel kernel{.name = "mass", .defines = {{"STATE", source.image.format}}, .walks_columns = true};
  std::vector<Moments> partials(device.groups(kernel, size));
  const Buffer results = device.scratch(partials.size() * sizeof(Moments));
  device.launch(kernel, size, {source.image.layout, source.image, source.mask, results});
  device.read(results, std::as_writable_bytes(std::span(partials)));

  Mass mass;
  Vec3 first;
  Vec3 second;
  double squares = 0;
  double voxels = 0;
  for (const Moments& partial : partials) {
    mass.total += partial.total;
    squares += partial.squares;
    voxels += partial.voxels;
    first = first + Vec3(partial.first[0], partial.first[1], partial.first[2]);
    second = second + Vec3(partial.second[0], partial.second[1], partial.second[2]);
  }
  if (mass.total <= 0) return {};
  for (int axis = 0; axis < 3; ++axis) {
    mass.center[axis] = first[axis] / mass.total + 0.5 * (size[axis] - 1);
    mass.deviation[axis] = standard_deviation(mass.total, first[axis], second[axis]);
  }
  mass.contrast = standard_deviation(voxels, mass.total, squares);
  return mass;
}

}  // namespace voxflow
