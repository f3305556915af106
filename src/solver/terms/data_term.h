#pragma once

#include <functional>
#include <memory>

#include "ops/data_term/quadratic_form.h"
#include "ops/iterate.h"
#include "solver/memory/storage.h"
#include "solver/pyramid/levels.h"

namespace voxflow {

/// What a data term is given at each warp, for a level or for a block of one.
struct TermInput {
  Device& device;
  const Level& level;
  const TvL1& problem;
  const MaskedImage& fixed;  ///< The term's own images, on the level's grids.
  const MaskedImage& moving;
  const Affine& to_moving;  ///< From fixed to moving voxel indices.
  const Planes& field;      ///< All that is known of the displacement before that map, in the level's units.
  const Planes& base;       ///< The value of the unknown y at which the step y − base is zero.

  /// The moving image under the field, as warp() gives it.
  Planes warped() const { return warp(device, field, level.spacing, to_moving, moving, fixed.mask); }
};

/// One summand of the energy's data part.
class DataTerm {
 public:
  virtual ~DataTerm() = default;

  /// Adds itself, linearised around the base, to the form of all terms.
  virtual void add_to(const TermInput& input, QuadraticForm& form) const = 0;

  /// What the iterations get if it is the only term. A single residual gives its four planes, which are faster.
  virtual Planes linearise(const TermInput& input) const {
    QuadraticForm form(input.device, input.base, 1);
    add_to(input, form);
    return form.proximal_map();
  }

  /// The mean over the voxels, with its weight and lambda.
  virtual double energy(const TermInput& input) const = 0;
};

/// A data term and the images that it compares, which may be empty.
struct Comparison {
  std::shared_ptr<const DataTerm> term;
  StoredImage fixed{};
  StoredImage moving{};
  int finest_level = 0;  ///< The number of the last level on which it counts.
  /// Makes the fixed image for each level, if a blur would spoil it.
  std::function<StoredImage(const Level&)> fixed_on{};
};

}  // namespace voxflow
