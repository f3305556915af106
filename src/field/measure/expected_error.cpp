#include "field/measure/expected_error.h"

#include <algorithm>
#include <numeric>

#include "field/derivatives.h"
#include "field/in_blocks.h"
#include "ops/basic/transfer.h"
#include "ops/confidence/expected_error.h"
#include "ops/image/blur.h"

namespace voxflow {
namespace {

// All in sides of a cube with a voxel's volume.
constexpr double contrast_sigma = 3;
constexpr double structure_sigma = 4;
constexpr double doubt_sigma = 1;
constexpr double unknown_shift = 3;

double mean_side(const Grid& grid) {
  double product = 1;
  int axes = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (grid.size[axis] == 1) continue;
    product *= grid.spacing[axis];
    ++axes;
  }
  return std::pow(product, 1.0 / std::max(axes, 1));
}

/// The effective size of a weighted sample (Kish, 1965).
double samples_in_window(const Grid& grid, double sigma) {
  double samples = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const std::vector<double> weights = gaussian_weights(sigma / grid.spacing[axis], grid.size[axis] - 1);
    const double sum = std::reduce(weights.begin(), weights.end());
    const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
    samples *= std::min<double>(sum * sum / squares, grid.size[axis]);
  }
  return samples;
}

}  // namespace

Volume expected_error_of(Device& device, const ErrorEvidence& evidence) {
  const Grid& grid = evidence.fixed.grid;
  const double side = mean_side(grid);
  const ErrorScale scale{canonical(grid).spacing, samples_in_window(grid, structure_sigma * side),
                         unknown_shift * side};
  const auto window = [&](double sigma) { return Gaussian(sigma * side, scale.spacing).along; };
  const auto mean_of = [&](Planes values, double sigma) {
    Planes means = device.lease_like(values);
    blur(device, std::move(values), window(sigma), means);
    return means;
  };
  const auto doubts_in = [&](const Box& box, const MatchedImages& images) {
    const DerivativeOptions without_alignment{evidence.alignment};
    const Planes deformation = without_alignment.deformation(device, Field(part_of(evidence.field, box)));
    const Planes bend = subtract_blurred(device, deformation, 1, window(doubt_sigma), Format::Float);
    return mean_of(squared_doubts(device, images, upload(device, part_of(evidence.round_trip, box)), bend),
                   doubt_sigma);
  };

  BlockNeeds needs{.halo = {}, .planes = 28, .per_buffer = 8};
  for (int axis = 0; axis < 3; ++axis)
    needs.halo[axis] = 3 + static_cast<int>(2.5 * (contrast_sigma + structure_sigma) * side / grid.spacing[axis]);
  return Volume(measured_in_blocks(device, grid, needs, [&](const Box& box) {
    const MatchedImages images{upload(device, part_of(evidence.fixed, box)),
                               upload(device, part_of(evidence.warped, box))};
    const Planes doubts = doubts_in(box, images);
    Planes structure = shared_structure(device, images, mean_of(pair_moments(device, images), contrast_sigma));
    structure = mean_of(std::move(structure), structure_sigma);
    return download(device, expected_error(device, images, structure, doubts, scale), cropped(grid, box));
  }));
}

}  // namespace voxflow
