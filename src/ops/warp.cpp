#include "ops/warp.h"

namespace voxflow {
namespace {

void launch_compose(Device& device, const Planes& step, double cap, const Planes& field, const PerAxis& follow,
                    const Planes& target) {
  device.launch({"compose", {{"STATE", step.format}}}, field.size(),
                {field.layout, follow, float(cap), step, field, target});
}

}  // namespace

Planes warp(Device& device, const Planes& field, const Vec3& spacing, const Affine& to_moving,
            const MaskedImage& moving, const Planes& fixed_mask, MaskContext context) {
  Planes warped = device.lease(field.size(), moving.image.components + 1, moving.image.format);
  device.launch({"warp", {{"STATE", warped.format}, {"COMPONENTS", moving.image.components}}}, field.size(),
                {field.layout, Warping(spacing, to_moving, moving.image.layout), field, moving.image, moving.mask,
                 fixed_mask, int{context == MaskContext::Kept}, warped});
  return warped;
}

void resample(Device& device, const Planes& source, const Affine& to_source, const Planes& field, const Mat3& of_vector,
              std::optional<float> outside, const Planes& target) {
  device.launch({"resample", {{"SOURCE", source.format}}}, target.size(),
                {target.layout, to_map(to_source), to_map({of_vector}), field, int{!outside}, outside.value_or(0),
                 target.components, source.layout, source, target});
}

void compose(Device& device, const Planes& step, double cap, const Planes& field, const Vec3& spacing,
             const Planes& composed) {
  launch_compose(device, step, cap, field, reciprocals(spacing), composed);
}

void add_step(Device& device, const Planes& step, double cap, const Planes& field, const Planes& sum) {
  launch_compose(device, step, cap, field, {}, sum);
}

void invert(Device& device, const Planes& field, const Vec3& spacing, const Affine& to_field, const Planes& inverse) {
  device.launch({"invert"}, inverse.size(),
                {inverse.layout, to_map(to_field), field.layout, reciprocals(spacing), field, inverse});
}

}  // namespace voxflow
