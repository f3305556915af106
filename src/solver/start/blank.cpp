#include "solver/start/blank.h"

#include <algorithm>
#include <cmath>

#include "core/image/nearest_voxel.h"
#include "ops/basic/arithmetic.h"
#include "ops/image/blank.h"
#include "ops/image/blur.h"
#include "ops/image/intensity.h"
#include "solver/pyramid/levels.h"

namespace voxflow {
namespace {

constexpr double lattice_points_across = 48;
/// In lattice steps from the content. Nearer than this band, tissue may be an error of the coarse solve.
constexpr int band_start = 2;
constexpr int band_end = 3;
/// In lattice steps.
constexpr int neighbourhood_radius = 6;
constexpr float least_tissue_share = 0.25;
/// Of the band. Less is a difference in anatomy, such as an ear.
constexpr double least_one_sided_share = 0.15;
/// Of the points on an edge. An outline that moves by a tenth of a voxel changes more.
constexpr double most_differing_share = 0.002;
/// Of the content.
constexpr double least_textured_share = 0.2;
/// Of the intensity range, from the background.
constexpr float faintest_tissue = 0.1;

using Values = std::vector<float>;

/// In canonical order, so that it does not depend on the file's.
Grid lattice_over(const Grid& grid, double points_across) {
  return coarsened(canonical(grid), mean_extent(grid) / points_across);
}

template <typename Visit>
void for_each_point(const Size3& size, Visit visit) {
  std::size_t at = 0;
  for (int z = 0; z < size[2]; ++z) {
    for (int y = 0; y < size[1]; ++y) {
      for (int x = 0; x < size[0]; ++x) visit(at++, Size3{x, y, z});
    }
  }
}

Vec3 as_point(const Size3& index) { return Vec3(index[0], index[1], index[2]); }

Values sampled(const Volume& volume, const Grid& lattice) {
  const Affine to_voxel = volume.grid.world_to_index() * lattice.index_to_world();
  Values values(lattice.voxels());
  for_each_point(lattice.size, [&](std::size_t at, const Size3& point) {
    values[at] = nearest_voxel(volume, to_voxel(as_point(point)));
  });
  return values;
}

/// Calls `visit(first, stride)` for each line of points along the axis.
template <typename Visit>
void for_each_line(const Size3& size, int axis, Visit visit) {
  const std::array<std::size_t, 3> strides{1, std::size_t(size[0]), std::size_t(size[0]) * size[1]};
  Size3 face = size;
  face[axis] = 1;
  for_each_point(face, [&](std::size_t, const Size3& point) {
    visit(point[0] + point[1] * strides[1] + point[2] * strides[2], strides[axis]);
  });
}

/// The sums in a cube around each point.
Values box_sums(Values values, const Size3& size, int radius) {
  std::size_t stride = 1;
  for (const int length : size) {
    // All lines that start side by side advance together.
    Values before((length + 1) * stride);
    for (float* lines = values.data(); lines != values.data() + values.size(); lines += length * stride) {
      for (std::size_t at = 0; at < length * stride; ++at) before[at + stride] = before[at] + lines[at];
      for (int i = 0; i < length; ++i) {
        const float* last = &before[std::min(i + radius + 1, length) * stride];
        std::transform(last, last + stride, &before[std::max(i - radius, 0) * stride], lines + i * stride,
                       std::minus{});
      }
    }
    stride *= length;
  }
  return values;
}

/// The value of at least a third of the points on the lattice's edges.
std::optional<float> value_on_edges(const Values& values, const Size3& size) {
  Values on_edges;
  std::size_t points = 0;
  for_each_point(size, [&](std::size_t at, const Size3& point) {
    const auto is_outermost = [&](int axis) { return int{point[axis] == 0 || point[axis] == size[axis] - 1}; };
    if (is_outermost(0) + is_outermost(1) + is_outermost(2) < 2) return;
    ++points;
    if (std::isfinite(values[at])) on_edges.push_back(values[at]);
  });
  std::ranges::sort(on_edges);
  const std::size_t third = points / 3;
  for (std::size_t i = 0; i + third < on_edges.size(); ++i) {
    if (on_edges[i] == on_edges[i + third]) return on_edges[i];
  }
  return std::nullopt;
}

/// Whether something is left to match away from the blank's edge. A plain shape or a few spots have only their
/// outlines.
bool has_texture_within(const Values& values, const Values& region, const Size3& size) {
  const Values near_blank = box_sums(region, size, 2);
  double textured = 0;
  for (std::size_t at = 1; at < values.size(); ++at)
    textured += near_blank[at] == 0 && std::abs(values[at] - values[at - 1]) > 0 ? 1 : 0;
  return textured > least_textured_share * static_cast<double>(std::ranges::count(region, 0));
}

/// Tells tissue from a volume's background, which is its blank or else its darkest part.
std::function<bool(float)> tissue_test(const Volume& volume) {
  const Grid lattice = lattice_over(volume.grid, lattice_points_across / 2);
  Values values = sampled(volume, lattice);
  const std::optional<float> blank = value_on_edges(values, lattice.size);
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  if (values.empty()) return [](float) { return false; };
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  };
  const float low = ranked(values.size() / 100);
  const float high = ranked(values.size() - 1 - values.size() / 100);
  return [=](float value) { return value != blank && value > low + faintest_tissue * (high - low); };
}

/// With the voxels missing whose mark is above `least`. `marks_of` gets a box and the image in it.
StoredImage without_marked(const SolverJob& job, const StoredImage& image, const Grid& grid, float least,
                           const std::function<Planes(const Box&, const Planes&)>& marks_of) {
  constexpr int halo = 12;
  Device& device = job.device;
  StoredImage result{{job, grid.size, 1, job.format}, {job, grid.size, 1, job.format}};
  job.for_each_block(grid.size, [&](const Box& core) {
    const Box box = grown(core, {halo, halo, halo}, grid.size);
    const MaskedImage source = image.load(box);
    const MaskedImage hidden = hide(device, source, marks_of(box, source.image), least);
    fill_missing(device, hidden.image, (1 / grid.finest_spacing()) * grid.spacing, device.lease_like(hidden.image));
    const Planes filled = device.lease_like(source.image);
    // This also zeroes a block with nothing to fill from.
    normalise(device, hidden.image, 0, 1, filled);
    result.image.store(filled, box, core);
    result.mask.store(hidden.mask, box, core);
  });
  return result;
}

}  // namespace

std::optional<Blank> find_blank(const Volume& volume) {
  const Grid lattice = lattice_over(volume.grid, lattice_points_across);
  const Values values = sampled(volume, lattice);
  const std::optional<float> value = value_on_edges(values, lattice.size);
  if (!value) return std::nullopt;
  // A point is outside if the blank leads from it to a face along two axes. A lung that a face cuts open has only one.
  Values open_axes(values.size());
  for (int axis = 0; axis < 3; ++axis) {
    for_each_line(lattice.size, axis, [&](std::size_t first, std::size_t stride) {
      int low = 0;
      int high = lattice.size[axis] - 1;
      for (; low <= high && values[first + low * stride] == *value; ++low) ++open_axes[first + low * stride];
      for (; low <= high && values[first + high * stride] == *value; --high) ++open_axes[first + high * stride];
    });
  }
  for (float& count : open_axes) count = count >= 2 ? 1 : 0;
  if (std::ranges::max(open_axes) == 0 || !has_texture_within(values, open_axes, lattice.size)) return std::nullopt;
  return Blank{*value, {lattice, std::move(open_axes)}};
}

std::optional<Blank> one_sided_part(const Blank& blank, const Volume& other,
                                    const std::function<Vec3(const Vec3&)>& to_other) {
  const Grid& lattice = blank.region.grid;
  const std::span<const float> region = blank.region.voxels();
  Values content(region.size());
  std::ranges::transform(region, content.begin(), [](float mark) { return 1 - mark; });
  const Values near = box_sums(content, lattice.size, band_start - 1);
  const Values far = box_sums(content, lattice.size, band_end);

  const auto is_tissue = tissue_test(other);
  const Affine to_world = lattice.index_to_world();
  const Affine to_voxel = other.grid.world_to_index();
  Values excess(region.size());
  for_each_point(lattice.size, [&](std::size_t at, const Size3& point) {
    if (near[at] > 0 || far[at] == 0) return;
    const float value = nearest_voxel(other, to_voxel(to_other(to_world(as_point(point)))));
    if (std::isfinite(value)) excess[at] = (is_tissue(value) ? 1.F : 0.F) - least_tissue_share;
  });
  Values part = box_sums(std::move(excess), lattice.size, neighbourhood_radius);
  // What lies deeper in the blank goes with the nearest band.
  const Values wider = box_sums(part, lattice.size, 2 * neighbourhood_radius);
  for (std::size_t at = 0; at < part.size(); ++at) part[at] = (far[at] > 0 ? part[at] : wider[at]) > 1 ? region[at] : 0;
  double balance = 0;
  for (std::size_t at = 0; at < part.size(); ++at)
    balance += near[at] == 0 && far[at] > 0 ? part[at] - least_one_sided_share : 0;
  if (!(balance > 0)) return std::nullopt;
  return Blank{blank.value, {lattice, std::move(part)}};
}

bool is_edge_of_view(const Blank& blank, const Volume& volume, const Blank& other) {
  const Size3& size = blank.region.grid.size;
  if (other.region.grid.size != size) return false;
  const std::span<const float> region = blank.region.voxels();
  const Values near_blank = box_sums({region.begin(), region.end()}, size, 1);
  const Values values = sampled(volume, blank.region.grid);
  const auto is_tissue = tissue_test(volume);
  double edge = 0;
  double cut_tissue = 0;
  double differences = 0;
  for (std::size_t at = 0; at < region.size(); ++at) {
    differences += std::abs(region[at] - other.region.voxels()[at]);
    if (region[at] > 0 || near_blank[at] == 0) continue;
    ++edge;
    cut_tissue += is_tissue(values[at]) ? 1 : 0;
  }
  return differences <= most_differing_share * edge && cut_tissue > least_one_sided_share * edge;
}

StoredImage without_blank(const SolverJob& job, const StoredImage& image, const Grid& grid, const Blank& blank,
                          double rim) {
  // A blurred edge falls to this at two sigmas.
  constexpr float faint_mark = 0.023;
  Device& device = job.device;
  const Grid& lattice = blank.region.grid;
  return without_marked(job, image, grid, faint_mark, [&](const Box& box, const Planes& values) {
    Planes marks = device.lease_like(values);
    blur(device,
         mark_blank(device, values, blank.value, upload_part(device, blank.region, whole(lattice.size)),
                    lattice.world_to_index() * cropped(grid, box).index_to_world()),
         {rim / 2, {1, 1, 1}}, marks);
    return marks;
  });
}

StoredImage without_gaps_of(const SolverJob& job, const StoredImage& image, const Grid& grid,
                            const StoredPlanes& mask) {
  return without_marked(job, image, grid, -0.01F, [&](const Box& box, const Planes& values) {
    Planes distrust = job.device.lease_like(values);
    const Planes trust = mask.load(box);
    combine(job.device, -1, trust, 0, trust, distrust);
    return distrust;
  });
}

}  // namespace voxflow
