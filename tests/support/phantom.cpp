#include "support/phantom.h"

#include <cmath>
#include <numbers>
#include <random>
#include <stdexcept>

#include "support/voxels.h"

namespace voxflow {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
constexpr int wave_count = 32;

Vec3 vector_at(const Field& field, const Voxel& voxel) {
  const std::size_t index = dense_index(field.grid.size, voxel);
  return field.at(index);
}

bool is_in_margin(const Size3& size, const Voxel& voxel, int margin) {
  for (int axis = 0; axis < 3; ++axis) {
    if (size[axis] > 2 * margin && (voxel[axis] < margin || voxel[axis] >= size[axis] - margin)) return true;
  }
  return false;
}

Voxel voxel_at(const Vec3& index) {
  const Voxel voxel{int(std::lround(index[0])), int(std::lround(index[1])), int(std::lround(index[2]))};
  if (norm(index - to_point(voxel)) > 1e-3) throw std::invalid_argument("the fields have different voxels");
  return voxel;
}

}  // namespace

Texture::Texture(double finest_wavelength, unsigned seed) {
  // The standard fixes the engine's numbers, but not those of its distributions.
  std::mt19937 engine(seed);
  const auto uniform = [&] { return std::ldexp(static_cast<double>(engine()), -32); };
  for (int wave = 0; wave < wave_count; ++wave) {
    const double wavelength = finest_wavelength * std::pow(6, wave / (wave_count - 1.0));
    const double height = 2 * uniform() - 1;
    const double angle = full_turn * uniform();
    const double radius = std::sqrt(1 - height * height);
    const Vec3 direction{radius * std::cos(angle), radius * std::sin(angle), height};
    waves_.push_back({full_turn / wavelength * direction, full_turn * uniform()});
  }
}

double Texture::operator()(const Vec3& point) const {
  double sum = 0;
  for (const Wave& wave : waves_) sum += std::sin(dot(wave.frequency, point) + wave.phase);
  return 0.5 + 0.2 * sum / std::sqrt(wave_count);
}

Volume Texture::sample(const Grid& grid, const PointMap& map) const {
  const Affine to_world = grid.index_to_world();
  Volume volume(grid);
  for_each_voxel(grid.size, [&](const Voxel& voxel) {
    volume.writable()[dense_index(volume.grid.size, voxel)] =
        static_cast<float>((*this)(map(to_world(to_point(voxel)))));
  });
  return volume;
}

Grid centered_grid(const Size3& size, const Vec3& spacing, const Mat3& direction) {
  Grid grid{size, spacing, {}, direction};
  grid.origin = -1 * grid.center();
  return grid;
}

PointMap ripple(const Vec3& amplitude, double wavelength) {
  return [=](const Vec3& point) {
    const Vec3 phase = full_turn / wavelength * point;
    return point + Vec3(amplitude[0] * std::sin(0.6 * phase[0] + 0.8 * phase[1] + 0.5),
                        amplitude[1] * std::sin(0.6 * phase[2] - 0.8 * phase[0] + 2),
                        amplitude[2] * std::sin(0.8 * phase[2] - 0.6 * phase[1] + 4));
  };
}

Field field_of(const Grid& grid, const PointMap& map) {
  const Affine to_world = grid.index_to_world();
  Field field(grid);
  for_each_voxel(grid.size, [&](const Voxel& voxel) {
    const Vec3 point = to_world(to_point(voxel));
    const Vec3 displacement = map(point) - point;
    for (int axis = 0; axis < 3; ++axis)
      field.writable(axis)[dense_index(grid.size, voxel)] = static_cast<float>(displacement[axis]);
  });
  return field;
}

FieldError field_error(const Field& field, const Field& truth, int margin) {
  const Affine to_truth = truth.grid.world_to_index() * field.grid.index_to_world();
  FieldError error;
  double voxels = 0;
  for_each_voxel(field.grid.size, [&](const Voxel& voxel) {
    if (is_in_margin(field.grid.size, voxel, margin)) return;
    const Vec3 difference = vector_at(field, voxel) - vector_at(truth, voxel_at(to_truth(to_point(voxel))));
    const double length = norm(difference) / field.grid.finest_spacing();
    error.mean += length;
    if (length > error.greatest || std::isnan(length)) error.greatest = length;
    ++voxels;
  });
  error.mean /= voxels;
  return error;
}

FieldError field_error(const Field& field, const PointMap& truth, int margin) {
  return field_error(field, field_of(field.grid, truth), margin);
}

}  // namespace voxflow
