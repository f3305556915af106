#include "solver/shading/shading.h"

#include <algorithm>
#include <map>

#include "core/image/nearest_voxel.h"
#include "core/parallel.h"
#include "field/measure/percentile.h"
#include "solver/pyramid/canonical_voxels.h"
#include "solver/shading/robust_fit.h"

namespace voxflow {
namespace {

constexpr int shading_sites = 8192;
/// Beam hardening is flat in the middle of a specimen and steep at its rim.
constexpr int shading_degree = 4;
constexpr int shading_terms = 35;

using Powers = std::array<double, shading_degree + 1>;

/// Of a position that runs from −1 to 1 along the axis.
Powers powers_at(double index, int size) {
  Powers powers{1};
  for (int power = 1; power <= shading_degree; ++power)
    powers[power] = powers[power - 1] * ((2 * index + 1) / size - 1);
  return powers;
}

/// Calls `visit(term, i, j, k)` for each xⁱ·yʲ·zᵏ.
template <typename Visit>
void for_each_monomial(Visit visit) {
  int term = 0;
  for (int k = 0; k <= shading_degree; ++k) {
    for (int j = 0; j + k <= shading_degree; ++j) {
      for (int i = 0; i + j + k <= shading_degree; ++i) visit(term++, i, j, k);
    }
  }
}

/// The same matter in both volumes, at voxels of the fixed one that have structure.
struct Matches {
  std::vector<Vec3> voxels;
  std::vector<double> fixed;
  std::vector<double> moving;
  double steepness = 0;  ///< The median difference between the fixed volume's neighbours.
  float blank = NAN;     ///< The value of its even parts, if it has many.
};

float value_in_world(const Volume& volume, const Vec3& point) {
  return nearest_voxel(volume, volume.grid.world_to_index()(point));
}

bool is_shown(const std::optional<Volume>& mask, const Vec3& point) {
  return !mask || std::abs(value_in_world(*mask, point)) > 0;
}

/// Trilinear. NaN beyond the outer voxels' centres, and beside padding or what the mask hides.
double interpolated(const Volume& volume, const std::optional<Volume>& mask, const Vec3& index) {
  double sum = 0;
  for (int corner = 0; corner < 8; ++corner) {
    Vec3 voxel;
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis) {
      voxel[axis] = std::floor(index[axis]) + (corner >> axis & 1);
      weight *= 1 - std::abs(index[axis] - voxel[axis]);
    }
    if (weight <= 1e-4) continue;
    if (!is_shown(mask, volume.grid.index_to_world()(voxel))) return NAN;
    sum += weight * nearest_voxel(volume, voxel);
  }
  return sum;
}

/// Interpolation lowers the contrast. So both volumes are read halfway to the moving one's nearest voxel, which costs
/// them the same.
std::array<double, 2> values_near(const Pair& pair, const Vec3& point, const Vec3& target) {
  const Vec3 index = pair.moving.grid.world_to_index()(target);
  Vec3 halfway;
  for (int axis = 0; axis < 3; ++axis) halfway[axis] = (std::round(index[axis]) - index[axis]) / 2;
  const Vec3 in_world = pair.moving.grid.index_to_world().linear * halfway;
  return {interpolated(pair.fixed, pair.fixed_mask, pair.fixed.grid.world_to_index()(point + in_world)),
          interpolated(pair.moving, pair.moving_mask, index + halfway)};
}

Matches find_matches(const Pair& pair, const Field& field) {
  const CanonicalVoxels fixed(pair.fixed);
  const std::array components{Volume(field, 0, 0), Volume(field, 0, 1), Volume(field, 0, 2)};
  const Affine to_world = fixed.grid().index_to_world();
  const Affine to_voxel = pair.fixed.grid.world_to_index();
  Matches matches;
  std::map<float, int> even_sites;
  std::vector<double> steepnesses;
  const auto sites = static_cast<int>(std::min<std::size_t>(shading_sites, fixed.grid().voxels()));
  for (int site = 0; site < sites; ++site) {
    const Size3 voxel = fixed.scattered(site);
    const float own = fixed.at(voxel);
    double steepness = 0;
    for (int axis = 0; axis < 3; ++axis) {
      Size3 other = voxel;
      other[axis] = std::min(std::abs(voxel[axis] - 1), fixed.grid().size[axis] - 1);
      steepness += std::pow(own - fixed.at(other), 2) / 3;
    }
    if (steepness == 0) ++even_sites[own];
    const Vec3 point = to_world(Vec3(voxel[0], voxel[1], voxel[2]));
    Vec3 target = point;
    for (int axis = 0; axis < 3; ++axis) target[axis] += value_in_world(components[axis], point);
    const auto [in_fixed, in_moving] = values_near(pair, point, target);
    if (steepness == 0 || !std::isfinite(steepness + in_fixed + in_moving)) continue;
    matches.voxels.push_back(to_voxel(point));
    matches.fixed.push_back(in_fixed);
    matches.moving.push_back(in_moving);
    steepnesses.push_back(std::sqrt(steepness));
  }
  matches.steepness = percentile_of(steepnesses, 50);
  const auto commonest = std::ranges::max_element(even_sites, {}, [](const auto& each) { return each.second; });
  if (commonest != even_sites.end() && commonest->second > sites / 100) matches.blank = commonest->first;
  return matches;
}

struct Scatter {
  explicit Scatter(std::span<const double> values) {
    const auto count = static_cast<double>(values.size());
    for (const double value : values) mean += value / count;
    for (const double value : values) deviation += (value - mean) * (value - mean) / count;
    deviation = std::sqrt(deviation);
  }

  double standardised(double value) const { return (value - mean) / deviation; }

  double mean = 0;
  double deviation = 0;
};

/// With both volumes standardised, moving − fixed = offset + gain·(moving + fixed)/2. That treats the noise of both
/// alike. The offset and the gain are polynomials of the position.
class Shading {
 public:
  Shading(const Matches& matches, const Size3& size) : size_(size), fixed_(matches.fixed) {
    const Scatter moving(matches.moving);
    std::vector<double> rows;
    std::vector<double> differences;
    std::vector<double> middles;
    for (std::size_t at = 0; at < matches.voxels.size(); ++at) {
      const double own = fixed_.standardised(matches.fixed[at]);
      differences.push_back(moving.standardised(matches.moving[at]) - own);
      middles.push_back(own + differences.back() / 2);
      const Vec3& voxel = matches.voxels[at];
      const std::array powers{powers_at(voxel[0], size[0]), powers_at(voxel[1], size[1]), powers_at(voxel[2], size[2])};
      for_each_monomial([&](int, int i, int j, int k) {
        const double monomial = powers[0][i] * powers[1][j] * powers[2][k];
        rows.insert(rows.end(), {monomial, monomial * middles.back()});
      });
    }
    const RobustFit fit = robust_fit(rows, differences);
    coefficients_ = fit.coefficients;
    noise_ = fixed_.deviation * fit.noise;
    measure(matches, middles);
  }

  /// The root mean square of what is not the same everywhere, in the fixed volume's intensities.
  double unevenness() const { return unevenness_; }
  /// As much of that as chance would give.
  double noise() const { return noise_; }

  /// A blank stays even, so that it is still known for one.
  Volume put_on(Volume volume, float blank) const {
    const std::span<float> values = volume.writable();
    parallel_for(size_[2], [&](std::size_t z) {
      for (int y = 0; y < size_[1]; ++y) {
        const Row row = row_at(y, static_cast<double>(z));
        for (int x = 0; x < size_[0]; ++x) {
          float& value = values[(z * size_[1] + y) * size_[0] + x];
          if (value != blank && value != volume.padding) value = shaded(value, along(row, x));
        }
      }
    });
    return volume;
  }

 private:
  /// The offset and the gain.
  using Local = std::array<double, 2>;
  /// The same for each power of x.
  using Row = std::array<Local, shading_degree + 1>;

  Row row_at(double y, double z) const {
    const std::array powers{powers_at(y, size_[1]), powers_at(z, size_[2])};
    Row row{};
    for_each_monomial([&](int term, int i, int j, int k) {
      for (const int part : {0, 1}) row[i][part] += coefficients_[2 * term + part] * powers[0][j] * powers[1][k];
    });
    return row;
  }

  Local along(const Row& row, double x) const {
    const Powers powers = powers_at(x, size_[0]);
    Local local{};
    for (int i = 0; i <= shading_degree; ++i) {
      for (const int part : {0, 1}) local[part] += row[i][part] * powers[i];
    }
    return local;
  }

  void measure(const Matches& matches, const std::vector<double>& middles) {
    std::array<std::vector<double>, 2> parts;
    for (const Vec3& voxel : matches.voxels) {
      const Local local = along(row_at(voxel[1], voxel[2]), voxel[0]);
      for (const int part : {0, 1}) parts[part].push_back(local[part]);
    }
    for (const int part : {0, 1}) ranges_[part] = std::ranges::minmax(parts[part]);
    const double even_gain = Scatter(parts[1]).mean;
    std::vector<double> uneven;
    uneven.reserve(middles.size());
    for (std::size_t at = 0; at < middles.size(); ++at)
      uneven.push_back(parts[0][at] + (parts[1][at] - even_gain) * middles[at]);
    unevenness_ = fixed_.deviation * Scatter(uneven).deviation;
  }

  float shaded(float value, Local local) const {
    // Away from the matches a polynomial runs off.
    for (const int part : {0, 1}) local[part] = std::clamp(local[part], ranges_[part].min, ranges_[part].max);
    const double half_gain = std::clamp(local[1] / 2, -0.5, 0.5);
    const double like_moving = (fixed_.standardised(value) * (1 + half_gain) + local[0]) / (1 - half_gain);
    return static_cast<float>(fixed_.mean + fixed_.deviation * like_moving);
  }

  Size3 size_;
  Scatter fixed_;
  std::vector<double> coefficients_;
  std::array<std::ranges::minmax_result<double>, 2> ranges_{};
  double unevenness_ = 0;
  double noise_ = 0;
};

}  // namespace

std::optional<Volume> shaded_like_moving(const Pair& pair, const Field& field, double faintest) {
  const Matches matches = find_matches(pair, field);
  if (matches.voxels.size() < 20 * shading_terms ||
      !(Scatter(matches.fixed).deviation * Scatter(matches.moving).deviation > 0))
    return std::nullopt;
  const Shading shading(matches, pair.fixed.grid.size);
  if (!(shading.unevenness() > std::max(faintest * matches.steepness, 2 * shading.noise()))) return std::nullopt;
  return shading.put_on(pair.fixed, matches.blank);
}

}  // namespace voxflow
