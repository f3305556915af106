#include "solver/pyramid/line_spectra.h"

#include <algorithm>
#include <numbers>

namespace voxflow {
namespace {

constexpr int fewest_steps = 16;
constexpr int most_steps = 2048;
constexpr int fewest_old_steps = 7;
constexpr double least_upsampling = 1.2;
constexpr double most_upsampling = 12;
/// In bins, to each side of the mirror.
constexpr int mirror_reach = 8;
/// How far the mirroring must stand above its surroundings. Chance gives up to 0.2, and interpolation 0.3 to 0.9.
constexpr double clear_mark = 0.25;
/// Of the gradient's power. The corners of linear interpolation hold up to 0.23.
constexpr double most_ripple = 0.3;

}  // namespace

LineSpectra::LineSpectra(const CanonicalVoxels& volume, int axis) {
  const Grid& grid = volume.grid();
  if (grid.size[axis] <= fewest_steps || grid.voxels() / grid.size[axis] < lines) return;
  steps_ = std::min(grid.size[axis] - 1, most_steps);
  const std::vector<Lanes> gradients = gradients_of(volume, axis, steps_);
  bins_.resize(steps_ / 2 + 1);
  for (int cycles = 1; cycles < std::ssize(bins_); ++cycles) bins_[cycles] = transformed(gradients, cycles);
}

// Under a window, and scaled so that every line has the same power. Lines that are even are passed over.
std::vector<LineSpectra::Lanes> LineSpectra::gradients_of(const CanonicalVoxels& volume, int axis, int steps) {
  std::vector<double> window(steps);
  for (int step = 0; step < steps; ++step) window[step] = std::sin(std::numbers::pi * (step + 0.5) / steps);
  std::vector<Lanes> gradients(steps);
  std::vector<double> values(steps + 1);
  for (int number = 0, line = 0; number < 4 * lines && line < lines; ++number) {
    Size3 voxel = volume.scattered(number, 0.15);
    voxel[axis] = (volume.grid().size[axis] - 1 - steps) / 2;
    for (double& value : values) {
      value = volume.at(voxel);
      ++voxel[axis];
    }
    double power = 0;
    for (int step = 0; step < steps; ++step) {
      const double change = values[step + 1] - values[step];
      values[step] = std::isfinite(change) ? window[step] * change : 0;
      power += values[step] * values[step];
    }
    if (power == 0) continue;
    const double scale = 1 / std::sqrt(power);
    for (int step = 0; step < steps; ++step) gradients[step][line] = static_cast<float>(scale * values[step]);
    ++line;
  }
  return gradients;
}

// Goertzel's recurrence, two steps at a time. Phases count from the line's first voxel.
LineSpectra::Bin LineSpectra::transformed(const std::vector<Lanes>& gradients, int cycles) {
  const double half_turn = std::numbers::pi * cycles / static_cast<double>(gradients.size());
  const auto feedback = static_cast<float>(2 * std::cos(2 * half_turn));
  Lanes last{};
  Lanes before{};
  const std::size_t odd = gradients.size() % 2;
  if (odd == 1) last = gradients[0];
  for (std::size_t step = odd; step < gradients.size(); step += 2) {
    for (int line = 0; line < lines; ++line) {
      before[line] = gradients[step][line] - before[line] + feedback * last[line];
      last[line] = gradients[step + 1][line] - last[line] + feedback * before[line];
    }
  }
  const auto cosine = static_cast<float>(std::cos(half_turn));
  const auto sine = static_cast<float>(std::sin(half_turn));
  Bin bin;
  for (int line = 0; line < lines; ++line) {
    const float real = cosine * (last[line] - before[line]);
    const float imaginary = sine * (last[line] + before[line]);
    const float power = real * real + imaginary * imaginary;
    if (power == 0) continue;
    const float scale = 1 / std::sqrt(power);
    bin.cosine[line] = scale * real;
    bin.sine[line] = scale * imaginary;
    bin.power += power;
  }
  return bin;
}

// If a line once had this many steps, the phases of any two frequencies that add up to it have one sum, in every line.
// This is the mean of that sum as a unit number, and is near 1 if the old voxels also began at the first of today's.
std::complex<double> LineSpectra::mirroring(int old_steps) const {
  const int middle = old_steps / 2;
  const int first = std::max(middle - std::min(mirror_reach, middle / 2), old_steps - steps_ / 2);
  Lanes real{};
  Lanes imaginary{};
  for (int cycles = first; cycles <= middle; ++cycles) {
    const Bin& low = bins_[cycles];
    const Bin& high = bins_[old_steps - cycles];
    for (int line = 0; line < lines; ++line) {
      real[line] += low.cosine[line] * high.cosine[line] - low.sine[line] * high.sine[line];
      imaginary[line] += low.cosine[line] * high.sine[line] + low.sine[line] * high.cosine[line];
    }
  }
  std::complex<double> sum;
  for (int line = 0; line < lines; ++line) sum += std::complex<double>(real[line], imaginary[line]);
  // Each of the two gradients brings a quarter turn.
  return -sum / static_cast<double>(lines * std::max(middle - first + 1, 1));
}

double LineSpectra::power_of(int first_bin, int end_bin) const {
  double power = 0;
  for (int cycles = first_bin; cycles < end_bin; ++cycles) power += bins_[cycles].power;
  return power;
}

bool LineSpectra::has_detail_beyond(double factor) const {
  const auto count = static_cast<int>(bins_.size());
  return count == 0 || power_of(static_cast<int>(steps_ / factor / 2 + 1.25), count) > most_ripple * power_of(0, count);
}

double LineSpectra::upsampling() const {
  if (bins_.empty()) return 1;
  std::vector<std::complex<double>> marks(steps_ + 4);
  for (int old_steps = 2; old_steps < steps_; ++old_steps) marks[old_steps] = mirroring(old_steps);
  // The mark comes again at multiples of the true number.
  for (int old_steps = std::max(fewest_old_steps, static_cast<int>(steps_ / most_upsampling));
       old_steps <= steps_ / least_upsampling; ++old_steps) {
    const auto strength = [&](int away) { return std::sqrt(std::norm(marks[old_steps + away])); };
    if (strength(0) < std::max({clear_mark, strength(-1), strength(1)})) continue;
    // An edge that all lines share gives a mark at every number.
    const double around = std::max({strength(-4), strength(-3), strength(3), strength(4)});
    if (strength(0) < around + std::max(clear_mark, around)) continue;
    // Stripes, as in tagged MR, give a mark at a peak of power.
    const int middle = old_steps / 2;
    const double below = power_of(middle / 2, middle - 1) / std::max(middle - 1 - middle / 2, 1);
    if (bins_[middle].power > 2 * below || has_detail_beyond(static_cast<double>(steps_) / old_steps)) continue;
    // Where the old voxels did not span the line exactly, the grid that lies closest to them loses least.
    const auto best = std::max_element(&marks[old_steps - 1], &marks[old_steps + 2],
                                       [](const auto& a, const auto& b) { return a.real() < b.real(); });
    return steps_ / static_cast<double>(best->real() > clear_mark ? best - marks.data() : old_steps);
  }
  return 1;
}

}  // namespace voxflow
