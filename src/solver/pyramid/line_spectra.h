#pragma once

#include <complex>
#include <vector>

#include "solver/pyramid/canonical_voxels.h"

namespace voxflow {

/// The spectra of the gradient on a sample of a volume's lines along one axis. Interpolation leaves a mark in them: it
/// mirrors every line's spectrum about the Nyquist frequency of the voxels that it started from.
class LineSpectra {
 public:
  /// Of a volume that is too small to tell.
  LineSpectra() = default;
  LineSpectra(const CanonicalVoxels& volume, int axis);

  /// How many of today's voxels one of those was long; 1 if there is no such mark.
  double upsampling() const;

  /// Whether voxels that are longer by this factor would lose more than an interpolation's ripple.
  bool has_detail_beyond(double factor) const;

 private:
  static constexpr int lines = 64;
  using Lanes = std::array<float, lines>;

  /// One frequency of every line.
  struct Bin {
    Lanes cosine{};  ///< Of the phase.
    Lanes sine{};
    double power = 0;  ///< Of all lines.
  };

  static std::vector<Lanes> gradients_of(const CanonicalVoxels& volume, int axis, int steps);
  static Bin transformed(const std::vector<Lanes>& gradients, int cycles);
  std::complex<double> mirroring(int old_steps) const;
  double power_of(int first_bin, int end_bin) const;

  int steps_ = 0;          ///< From a line's first voxel to its last.
  std::vector<Bin> bins_;  ///< By cycles along the line.
};

}  // namespace voxflow
