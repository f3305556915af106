// Prints how far apart pairs of landmarks lie, before and after a displacement field moves the fixed ones.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <numeric>

#include "io/read.h"

namespace voxflow {
namespace {

/// One point on each line: x, y and z in LPS millimetres.
std::vector<Vec3> read_landmarks(const std::filesystem::path& path) {
  std::ifstream file(path);
  std::vector<Vec3> points;
  while (!(file >> std::ws).eof()) {
    Vec3& point = points.emplace_back();
    if (!(file >> point[0] >> point[1] >> point[2])) throw DataError(path, "cannot be read as a list of x y z");
  }
  if (points.empty()) throw DataError(path, "has no points");
  return points;
}

/// Trilinear, and constant beyond the border.
Vec3 displacement_at(const Field& field, const Vec3& point) {
  const Size3& size = field.grid.size;
  const Vec3 index = field.grid.world_to_index()(point);
  Vec3 displacement;
  for (int corner = 0; corner < 8; ++corner) {
    double weight = 1;
    std::size_t voxel = 0;
    for (const int axis : {2, 1, 0}) {
      const double inside = std::clamp(index[axis], 0.0, size[axis] - 1.0);
      const int below = static_cast<int>(inside);
      const int step = corner >> axis & 1;
      weight *= step == 1 ? inside - below : 1 - (inside - below);
      voxel = voxel * size[axis] + std::min(below + step, size[axis] - 1);
    }
    for (int axis = 0; axis < 3; ++axis) displacement[axis] += weight * field.components[axis][voxel];
  }
  return displacement;
}

void print_errors(std::string_view when, const std::vector<double>& errors) {
  const double mean = std::reduce(errors.begin(), errors.end()) / static_cast<double>(errors.size());
  fmt::print("  {:<7}{:6.2f} mm on average, {:5.2f} mm at most\n", when, mean, std::ranges::max(errors));
}

void compare(const Field& field, const std::vector<Vec3>& fixed, const std::vector<Vec3>& moving) {
  if (fixed.size() != moving.size()) throw DataError("the two lists of landmarks differ in length");
  std::vector<double> before;
  std::vector<double> after;
  for (std::size_t pair = 0; pair < fixed.size(); ++pair) {
    before.push_back(norm(fixed[pair] - moving[pair]));
    after.push_back(norm(fixed[pair] + displacement_at(field, fixed[pair]) - moving[pair]));
  }
  fmt::print("Landmark error over {} pairs:\n", fixed.size());
  print_errors("before", before);
  print_errors("after", after);
}

}  // namespace
}  // namespace voxflow

int main(int count, char** words) {
  using namespace voxflow;
  if (count != 4) {
    std::fputs("Usage: landmark_error FIELD FIXED_POINTS MOVING_POINTS\n", stderr);
    return 2;
  }
  try {
    const Warn warn = [](const std::string& warning) { fmt::print(stderr, "warning: {}\n", warning); };
    compare(read_field(words[1], warn), read_landmarks(words[2]), read_landmarks(words[3]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 3;
  }
}
