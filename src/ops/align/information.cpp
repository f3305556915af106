#include "ops/align/information.h"

#include <algorithm>

#include "ops/arguments.h"

namespace voxflow {
namespace {

constexpr int samples_width = 64;
constexpr int samples_height = 8;
// With up to 2²⁰ points, no counter overflows.
constexpr int point_counts = 1 << 11;
constexpr std::size_t poses_in_batch = 512;
constexpr std::size_t cells_in_batch = 1 << 17;

using Row = std::array<float, 4>;

/// How a launch spreads a batch of poses over work-groups; see FOR_EACH_POINT in cl/include/sample_points.cl.
struct Spread {
  Spread(Device& device, const Kernel& kernel, const Size3& samples, int poses) {
    const Size3& tile = device.shape(kernel).tile;
    // A rehearsal has no groups.
    const int across = std::max(static_cast<int>(device.groups(kernel, {samples[0], 1, 1})), 1);
    const int down = pieces(samples[1], tile[1]);
    const int enough_to_fill_the_device = 2 * device.info().units_for_sums();
    shares = std::clamp(enough_to_fill_the_device / (across * down * poses), 1, pieces(samples[2], tile[2]));
    groups_per_pose = across * down * shares;
    groups = {across, down, poses * shares};
  }

  int shares;
  int groups_per_pose;
  Size3 groups;
};

/// From one pose's results, as cl/align/information_gradient.cl lays them out.
Information summed(std::span<const Row> results) {
  Information information{results[0][0], results[0][1]};
  for (std::size_t i = 1; i < results.size(); ++i) {
    const int axis = static_cast<int>((i - 1) % 3);
    for (int entry = 0; entry < 3; ++entry) information.gradient.linear[axis][entry] += results[i][entry];
    information.gradient.offset[axis] += results[i][3];
  }
  return information;
}

}  // namespace

Size3 samples_size(std::size_t points) {
  constexpr std::size_t slice = std::size_t{samples_width} * samples_height;
  return {samples_width, samples_height,
          static_cast<int>((std::clamp<std::size_t>(points, 1, 1 << 20) + slice - 1) / slice)};
}

void draw_samples(Device& device, const MaskedImage& source, const Affine& pose, const Planes& samples) {
  device.launch({"draw_samples", {{"STATE", source.image.format}}}, samples.size(),
                {samples.layout, to_map(pose), source.image.layout, source.image, source.mask, samples});
}

MutualInformation::MutualInformation(Device& device)
    : device_(device),
      poses_(device.allocate(poses_in_batch * sizeof(Map))),
      counts_(device.allocate(cells_in_batch * sizeof(std::uint32_t))),
      tables_(device.allocate(2 * cells_in_batch * sizeof(float))) {}

std::vector<Information> MutualInformation::measure(const Planes& samples, const MaskedImage& target, Bins bins,
                                                    std::span<const Affine> poses, Gradient gradient) {
  std::vector<Information> found(poses.size());
  const std::size_t batch = std::min(poses_in_batch, cells_in_batch / bins.cells());
  for (std::size_t first = 0; first < poses.size(); first += batch) {
    const std::size_t count = std::min(batch, poses.size() - first);
    measure_batch(samples, target, bins, poses.subspan(first, count), gradient, std::span(found).subspan(first, count));
  }
  return found;
}

void MutualInformation::measure_batch(const Planes& samples, const MaskedImage& target, Bins bins,
                                      std::span<const Affine> poses, Gradient gradient, std::span<Information> found) {
  const Define state{"STATE", target.image.format};
  const Define table_side{"MOST_BINS", most_bins};
  const Define full_weight{"POINT_COUNTS", point_counts};
  const Kernel histogram{"joint_histogram", {state, table_side, full_weight}};
  const Kernel information{"information", {table_side, full_weight}};
  const Kernel derivative{"information_gradient", {state}};
  const int count = static_cast<int>(poses.size());
  const Spread counting(device_, histogram, samples.size(), count);
  const Spread summing(device_, derivative, samples.size(), count);
  const int stride = gradient == Gradient::With ? 1 + 3 * summing.groups_per_pose : 1;
  std::vector<Row> rows(poses.size() * stride);
  const Buffer results = device_.scratch(rows.size() * sizeof(Row));

  std::vector<Map> maps(poses.size());
  std::ranges::transform(poses, maps.begin(), to_map);
  device_.write(poses_, std::as_bytes(std::span(maps)));
  device_.zero(counts_, poses.size() * bins.cells() * sizeof(std::uint32_t));
  device_.launch_groups(histogram, counting.groups,
                        {samples.layout, samples, counting.shares, poses_, target.image.layout, target.image.buffer,
                         target.mask.buffer, bins, counts_});
  device_.launch_groups(information, {1, 1, count}, {bins.rows, bins.columns, counts_, tables_, stride, results});
  if (gradient == Gradient::With) {
    device_.launch_groups(derivative, summing.groups,
                          {samples.layout, samples, summing.shares, poses_, target.image.layout, target.image.buffer,
                           target.mask.buffer, bins, tables_, results});
  }
  device_.read(results, std::as_writable_bytes(std::span(rows)));
  for (std::size_t pose = 0; pose < poses.size(); ++pose) {
    found[pose] = summed(std::span(rows).subspan(pose * stride, stride));
  }
}

}  // namespace voxflow
