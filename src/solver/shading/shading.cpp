#include "solver/shading/shading.h"

#include <algorithm>

#include "core/numerics/moments.h"
#include "core/parallel.h"
#include "solver/shading/matches.h"
#include "solver/shading/robust_fit.h"

namespace voxflow {
namespace {

/// Beam hardening is flat in the middle of a specimen and steep at its rim.
constexpr int shading_degree = 4;
/// Ten for each coefficient.
constexpr std::size_t fewest_matches = 700;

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

/// With both volumes standardised, moving − fixed = offset + gain·(moving + fixed)/2. That treats the noise of both
/// alike. The offset and the gain are polynomials of the position.
class Shading {
 public:
  Shading(const Matches& matches, const Size3& size) : size_(size), fixed_(matches.fixed) {
    const Moments moving(matches.moving);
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
    noise_ = fixed_.deviation() * fit.noise;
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
    const double even_gain = Moments(parts[1]).mean();
    std::vector<double> uneven;
    uneven.reserve(middles.size());
    for (std::size_t at = 0; at < middles.size(); ++at)
      uneven.push_back(parts[0][at] + (parts[1][at] - even_gain) * middles[at]);
    unevenness_ = fixed_.deviation() * Moments(uneven).deviation();
  }

  float shaded(float value, Local local) const {
    // Away from the matches a polynomial runs off.
    for (const int part : {0, 1}) local[part] = std::clamp(local[part], ranges_[part].min, ranges_[part].max);
    const double half_gain = std::clamp(local[1] / 2, -0.5, 0.5);
    const double like_moving = (fixed_.standardised(value) * (1 + half_gain) + local[0]) / (1 - half_gain);
    return static_cast<float>(fixed_.mean() + fixed_.deviation() * like_moving);
  }

  Size3 size_;
  Moments fixed_;
  std::vector<double> coefficients_;
  std::array<std::ranges::minmax_result<double>, 2> ranges_{};
  double unevenness_ = 0;
  double noise_ = 0;
};

}  // namespace

std::optional<Volume> shaded_like_moving(const Pair& pair, const Field& field, double faintest) {
  const Matches matches = find_matches(pair, field);
  if (matches.voxels.size() < fewest_matches ||
      !(Moments(matches.fixed).deviation() * Moments(matches.moving).deviation() > 0))
    return std::nullopt;
  const Shading shading(matches, pair.fixed.grid.size);
  if (!(shading.unevenness() > std::max(faintest * matches.steepness, 2 * shading.noise()))) return std::nullopt;
  return shading.put_on(pair.fixed, matches.blank);
}

}  // namespace voxflow
