#include "ops/confidence/expected_error.h"

#include "ops/arguments.h"
#include "ops/field/strain.h"

namespace voxflow {

Planes pair_moments(Device& device, const MatchedImages& images) {
  Planes moments = device.lease(images.fixed.size(), 6);
  device.launch({"pair_moments"}, moments.size(), {moments.layout, images.fixed, images.warped, moments});
  return moments;
}

Planes shared_structure(Device& device, const MatchedImages& images, const Planes& moments) {
  const auto gradient_of = [&](const Planes& image) {
    Planes gradient = device.lease(image.size(), 3);
    world_gradient(device, image, 0, {}, gradient);
    return gradient;
  };
  const Planes of_fixed = gradient_of(images.fixed);
  const Planes of_warped = gradient_of(images.warped);
  Planes structure = device.lease(moments.size(), 8);
  device.launch({"shared_structure"}, structure.size(),
                {structure.layout, images.fixed, images.warped, of_fixed, of_warped, moments, structure});
  return structure;
}

Planes squared_doubts(Device& device, const MatchedImages& images, const Planes& round_trip, const Planes& bend) {
  Planes doubts = device.lease_like(images.fixed);
  device.launch({"squared_doubts"}, doubts.size(),
                {doubts.layout, images.fixed, images.warped, round_trip, bend, doubts});
  return doubts;
}

Planes expected_error(Device& device, const MatchedImages& images, const Planes& structure, const Planes& doubts,
                      const ErrorScale& scale) {
  Planes errors = device.lease_like(doubts);
  Vec3 squares;
  for (int axis = 0; axis < 3; ++axis)
    squares[axis] = errors.size()[axis] > 1 ? scale.spacing[axis] * scale.spacing[axis] : 0;
  device.launch({"expected_error"}, errors.size(),
                {errors.layout, per_axis(squares), float(scale.samples), float(scale.most_length * scale.most_length),
                 images.fixed, images.warped, structure, doubts, errors});
  return errors;
}

}  // namespace voxflow
