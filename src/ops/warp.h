#pragma once

#include "device/device.h"
#include "ops/arguments.h"

namespace voxflow {

/// Intensities, and how far each may be trusted, as cl/include/trust.cl explains. Without a mask all are compared.
struct MaskedImage {
  Planes image;
  Planes mask{};
};

/// Takes a fixed voxel to to_moving(index + field / spacing). Mirrored in cl/include/displaced.cl.
struct Warping {
  Warping(const Vec3& spacing, const Affine& map, const Layout& target)
      : per_spacing(reciprocals(spacing)), to_moving(to_map(map)), moving(target) {}

  PerAxis per_spacing;
  Map to_moving;
  Layout moving;
};

/// Whether the voxels that a mask hides keep their place between 0 and 1, or become 0.
enum class MaskContext { Kept, Dropped };

/// The moving image at to_moving(index + field / spacing): by Lagrange cubics, or trilinearly if it has several
/// components. One more plane holds the lesser of both masks there, within 0..1, or 0 outside the moving image. All but
/// the field share one format.
Planes warp(Device& device, const Planes& field, const Vec3& spacing, const Affine& to_moving,
            const MaskedImage& moving, const Planes& fixed_mask, MaskContext context = MaskContext::Kept);

/// Interpolates `source` trilinearly at to_source(index) + of_vector·field; the field may be empty. Samples outside
/// the source, or next to a missing voxel, become `outside`; without it, the border goes on.
void resample(Device& device, const Planes& source, const Affine& to_source, const Planes& field, const Mat3& of_vector,
              std::optional<float> outside, const Planes& target);

/// composed(x) = v(x) + field(x + v(x) / spacing), where v is `step` cut to a length of `cap`.
void compose(Device& device, const Planes& step, double cap, const Planes& field, const Vec3& spacing,
             const Planes& composed);

/// sum = v + field, with v as above.
void add_step(Device& device, const Planes& step, double cap, const Planes& field, const Planes& sum);

/// For each voxel of `inverse`, with q = to_field(index): the x for which x + field(x) / spacing = q, stored as x − q.
void invert(Device& device, const Planes& field, const Vec3& spacing, const Affine& to_field, const Planes& inverse);

}  // namespace voxflow
