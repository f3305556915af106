#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/geometry/grid.h"

namespace voxflow {

/// The energy for each voxel after one warp. Warp 0 is the start of a level.
struct WarpEnergy {
  int level = 0;  ///< 0 is the finest.
  int warp = 0;
  double data = 0;
  double smoothness = 0;
};

/// Wall time of the stages.
struct Seconds {
  double start = 0;  ///< Starting the device and loading its kernels; runs beside `read`.
  double read = 0;
  double transfer = 0;  ///< Allocating device memory, and copying to and from it.
  double affine = 0;
  double solve = 0;    ///< From the volumes on the device to the finished field on the device, without `affine`.
  double measure = 0;  ///< The similarity, the Jacobian and the warped image.
  double write = 0;
  double total = 0;
};

/// What the coarse trial solves say about a pair and its start; docs/alignment.md defines the figures.
struct StartEvidence {
  double agreement = 0;     ///< Of the features after a trial from the start, up to 1.
  double turned_rival = 0;  ///< The same for the best start that faces another way, if any was tried.
  double better_start = 0;  ///< The same for a clearly better start that the options ruled out, if there is one.
  double likeness = 0;      ///< About how far the features would agree after a full solve.
  double affine_share = 1;  ///< How much of their correlation needs no deformation.
  double same_sign = 1;     ///< 1 if bright and dark agree everywhere, and −1 if one is the other's negative.
  double log_jacobian_spread = 0;
  double inverse_error = 0;  ///< Against a trial in the other direction, in its voxels; only found for weak agreement.
  bool stayed = false;       ///< No start was clearly better than the headers' or the given one.
  double voxels = INFINITY;  ///< That the last trial compared.
  std::array<double, 2> one_sided_share{};  ///< Of the fixed and the moving volume: the blank that counts as missing.
  std::string choice{};                     ///< The preset that `auto` took, or empty.
  std::string reason{};

  // docs/alignment.md gives the figures that these limits lie between.

  /// Below this, unrelated volumes can agree as well as related ones.
  static constexpr double weak_agreement = 0.45;
  /// With few voxels, as in a slice, chance reaches higher.
  bool may_be_chance() const { return agreement < std::clamp(0.3 + 24 / std::sqrt(voxels + 1), weak_agreement, 0.7); }
  /// The agreement that each sign would explain by chance: a turned rival, changes of volume, the other direction, and
  /// noise. docs/report.md gives the runs behind the factors.
  std::array<double, 4> signs_of_chance() const {
    return {turned_rival / 0.88, log_jacobian_spread / 2.4, inverse_error / 7, 0.2};
  }
  bool has_inverted_contrast() const { return same_sign < 0.5; }
  /// They differ, and not mainly in shape.
  bool looks_unlike() const { return likeness < 0.6 && same_sign < 0.98 && affine_share > 0.65; }
  /// In one contrast.
  bool is_one_person() const { return likeness >= 0.82 && !has_inverted_contrast(); }
  bool is_two_people() const { return !is_one_person() && !has_inverted_contrast() && !looks_unlike(); }
};

/// What a registration found out.
struct Summary {
  std::vector<Size3> levels;  ///< Coarse to fine, in canonical axis order.
  std::size_t blocks = 1;     ///< Of the finest level.
  bool half_storage = false;
  bool has_deformed = true;
  Affine alignment;                      ///< From fixed to moving points.
  std::optional<StartEvidence> start{};  ///< If there were trials.
  double similarity_before = 0;
  double similarity_after = 0;
  double overlap = 0;             ///< The share of fixed voxels that meet a usable moving one.
  double chosen_share = 1;        ///< The volume of the smaller mask, as a share of the fixed volume.
  std::size_t fixed_padding = 0;  ///< In voxels.
  std::size_t moving_padding = 0;
  double least_jacobian = 1;
  double greatest_jacobian = 1;
  std::size_t voxels = 0;  ///< Of the field, which may have more than the finest level.
  std::size_t folded_voxels = 0;
  std::size_t peak_device_bytes = 0;
  std::vector<WarpEnergy> energies;
  Seconds seconds;
};

}  // namespace voxflow
