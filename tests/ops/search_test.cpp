// The kernels of the discrete search.
#include <cmath>
#include <map>

#include "ops/kernel_fixture.h"
#include "ops/search/match.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

constexpr double match_noise = 0.02;

Voxel moved_by(Voxel voxel, const Voxel& shift) {
  for (int axis = 0; axis < 3; ++axis) voxel[axis] += shift[axis];
  return voxel;
}

/// Less its mean.
std::vector<double> patch_of(const ExactImage& image, const Voxel& corner, const Size3& size) {
  std::vector<double> values;
  double mean = 0;
  for_each_voxel(size, [&](const Voxel& voxel) {
    values.push_back(image.at(moved_by(corner, voxel)));
    mean += values.back() / static_cast<double>(voxel_count(size));
  });
  for (double& value : values) value -= mean;
  return values;
}

double patch_correlation(const std::vector<double>& first, const std::vector<double>& second) {
  double product = 0;
  double first_energy = 0;
  double second_energy = 0;
  for (std::size_t i = 0; i < first.size(); ++i) {
    product += first[i] * second[i];
    first_energy += first[i] * first[i] + match_noise * match_noise;
    second_energy += second[i] * second[i] + match_noise * match_noise;
  }
  return product / std::sqrt(first_energy * second_energy);
}

/// For each shift within reach that keeps the patch in the volume.
std::map<Voxel, double> scores_of(const std::vector<double>& pattern, const ExactImage& image, const Voxel& corner,
                                  const PatchGrid& patches, bool any_contrast) {
  std::map<Voxel, double> scores;
  const Size3& reach = patches.reach;
  for_each_voxel({2 * reach[0] + 1, 2 * reach[1] + 1, 2 * reach[2] + 1}, [&](const Voxel& candidate) {
    const Voxel shift = moved_by(candidate, {-reach[0], -reach[1], -reach[2]});
    const Voxel there = moved_by(corner, shift);
    for (int axis = 0; axis < 3; ++axis) {
      if (there[axis] < 0 || there[axis] + patches.size[axis] > image.size[axis]) return;
    }
    const double score = patch_correlation(pattern, patch_of(image, there, patches.size));
    scores[shift] = any_contrast ? std::abs(score) : score;
  });
  return scores;
}

TEST_P(AnyKernel, Match) {
  const ExactImage fixed = noise(1, 0, 1);
  const ExactImage unmoved = noise(2, 0, 1);
  const ExactImage warped = reference::tabulate(
      size, 2, [values = noise(1, 0, 1)](const Voxel& voxel, int plane) { return plane == 0 ? values.at(voxel) : 1; });
  for (const bool any_contrast : {false, true}) {
    const Size3 largest = any_contrast ? Size3{3, 4, 2} : Size3{5, 5, 5};
    PatchGrid patches{.size = largest, .stride = {7, 4, 3}, .reach = {9, 2, 1}};
    for (int axis = 0; axis < 3; ++axis) patches.size[axis] = std::min(largest[axis], size[axis]);
    const std::vector<Match> matches =
        match_patches(device, stored(fixed), stored(unmoved), stored(warped), patches, match_noise, any_contrast);
    const Size3 counts = patches.counts(size);
    for_each_voxel(counts, [&](const Voxel& patch) {
      const Voxel corner{patch[0] * patches.stride[0], patch[1] * patches.stride[1], patch[2] * patches.stride[2]};
      const std::vector<double> pattern = patch_of(fixed, corner, patches.size);
      const std::map<Voxel, double> scores = scores_of(pattern, unmoved, corner, patches, any_contrast);
      double best = 0;
      for (const auto& [shift, score] : scores) best = std::max(best, score);
      const Match& match = matches.at(dense_index(counts, patch));
      EXPECT_NEAR(match.best, best, 1e-4);
      if (best > 0) {
        EXPECT_NEAR(scores.at(match.shift), best, 1e-4);
      }
      const PatchGrid in_place{patches.size, patches.stride, {}};
      EXPECT_NEAR(match.present, scores_of(pattern, warped, corner, in_place, any_contrast).at({}), 1e-4);
    });
  }
}

TEST(Match, PassesOverFlatAndUntrustedPatches) {
  Device& device = shared_device(configuration("rows"));
  const Size3 size{15, 5, 5};
  ExactImage fixed = noise_image(size, 1, 0, 1, 1);
  ExactImage moving(size, 2, 1);
  for_each_voxel(size, [&](const Voxel& voxel) {
    if (voxel[0] < 5) fixed(voxel) = 0.5 + 0.01 * fixed(voxel);
    moving(voxel) = fixed(voxel);
    if (voxel[0] == 7) moving(voxel, 1) = 0;
  });
  const Planes warped = to_device(device, moving);
  const std::vector<Match> matches = match_patches(device, to_device(device, fixed), warped, warped,
                                                   {{5, 5, 5}, {5, 1, 1}, {3, 0, 0}}, match_noise, false);
  ASSERT_EQ(matches.size(), 3);
  for (int patch = 0; patch < 3; ++patch) {
    EXPECT_NEAR(matches[patch].best, patch == 2 ? 1 : 0, 0.01);
    EXPECT_NEAR(matches[patch].present, patch == 2 ? 1 : 0, 0.01);
  }
}

TEST_P(FloatKernel, Seed) {
  const std::vector<Seed> movers{{{2, 1, 0.5}, {4, -3, 1}}, {{11.5, 3, 2}, {-2, 5, 0}}};
  const std::vector<Seed> anchors{{{6, 2, 3}, {9, 9, 9}}};
  const double radius = 5;
  const ExactImage field = noise(3, -1, 1);
  const Planes planes = floats(field);
  plant_seeds(device, movers, anchors, radius, spacing, planes);
  const ExactImage expected = reference::tabulate(size, 3, [&](const Voxel& voxel, int component) {
    const auto weight_of = [&](const Seed& seed) {
      const auto [x, y, z] = seed.position;
      const Vec3 apart = Mat3::diagonal(spacing) * (to_point(voxel) - Vec3(x, y, z));
      return std::pow(4 + dot(apart, apart), -3);
    };
    double weights = std::pow(radius, -6) + weight_of(anchors[0]);
    double sum = weights * field.at(voxel, component);
    for (const Seed& mover : movers) {
      weights += weight_of(mover);
      sum += weight_of(mover) * mover.displacement[component];
    }
    return sum / weights;
  });
  EXPECT_TRUE(agrees(planes, expected, 1e-5));
}

}  // namespace
}  // namespace voxflow
