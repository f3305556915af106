#pragma once

#include "core/image/volume.h"
#include "solver/memory/workspace.h"

namespace voxflow {

/// An earlier field that a registration continues from. It acts after the solver's own field, so that coarse levels
/// cannot blur its detail: x ↦ affine(q + rest(q)), with q = x + u(x).
class InitialField {
 public:
  InitialField(Device& device, const Field& field, const Level& finest);

  /// The affine map closest to the field.
  const Affine& affine() const { return affine_; }

  /// Prepares after() for this level. Overwrites the level's `spare_field` and dual.
  void enter(const Level& level, const LevelPlanes& planes);

  /// u(x) + rest(x + u(x)) on the level that was entered; valid until the next call.
  Planes after(const Planes& field);

 private:
  Device& device_;
  Affine affine_;
  Mat3 units_to_world_;
  Vec3 level_spacing_;
  Planes rest_;
  Planes level_rest_;
  Planes total_;
};

}  // namespace voxflow
