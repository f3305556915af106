#include "ops/align/rigid_sums.h"

#include <cmath>

namespace voxflow {

RigidSums rigid_sums(Device& device, const FitReference& reference, const FitImage& frame,
                     const FitResidual& residual) {
  // Mirrors the order in cl/align/rigid_sums.cl.
  constexpr int right = 21;
  constexpr int weighted = 27;
  constexpr int plain = 30;
  constexpr int count = 36;

  const Size3& size = reference.image.size();
  const Kernel kernel{.name = "rigid_sums", .walks_columns = true};
  std::vector<std::array<float, count>> partials(device.groups(kernel, size));
  const Buffer results = device.scratch(std::span(partials).size_bytes());
  device.launch(
      kernel, size,
      {reference.image.layout, per_axis(reference.spacing), per_axis(reference.margins), reference.image,
       reference.gradient, reference.mask, to_map(residual.to_frame), frame.image.layout, per_axis(frame.margins),
       frame.image, frame.mask, int{residual.is_cubic}, float(residual.gain), float(1 / residual.limit), results});
  device.read(results, std::as_writable_bytes(std::span(partials)));
  std::array<double, count> totals{};
  for (const auto& partial : partials) {
    for (int entry = 0; entry < count; ++entry) totals[entry] += partial[entry];
  }

  RigidSums sums;
  for (int row = 0; row < 6; ++row) {
    for (int column = 0; column <= row; ++column)
      sums.matrix[row][column] = sums.matrix[column][row] = totals[row * (row + 1) / 2 + column];
    sums.right[row] = totals[right + row];
  }
  const auto ratio = [](double part, double all) { return all > 0 ? part / all : 0; };
  sums.gain = std::sqrt(ratio(totals[weighted], totals[weighted + 1]));
  sums.deviation = std::sqrt(ratio(totals[weighted + 2], sums.matrix[0][0] + sums.matrix[1][1] + sums.matrix[2][2]));
  sums.correlation = ratio(totals[plain + 2], std::sqrt(totals[plain] * totals[plain + 1]));
  sums.voxels = totals[plain + 3];
  sums.overlap = ratio(sums.voxels, totals[plain + 4]);
  return sums;
}

}  // namespace voxflow
