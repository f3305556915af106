#include "python/given_guidance.h"

#include "io/points/landmark_pairs.h"
#include "python/choices.h"

namespace voxflow {

GivenGuidance::GivenGuidance(nb::handle guidance, const Warn& warn)
    : labels_(if_given(guidance.attr("labels"),
                       [](nb::handle maps) {
                         return std::array{image_in(maps[0]), image_in(maps[1])};
                       })),
      rigid_mask_(if_given(guidance.attr("rigid_mask"), image_in)),
      incompressible_mask_(if_given(guidance.attr("incompressible_mask"), image_in)) {
  const nb::object lists = guidance.attr("points");
  if (lists.is_none()) return;
  const PointList fixed = point_list_in(lists[0], std::nullopt, true, warn);
  const PointList moving = point_list_in(lists[1], std::nullopt, false, warn);
  landmarks_ = {pair_landmarks(fixed, moving, warn), fixed.file.string() + " and " + moving.file.string()};
}

Guidance GivenGuidance::checked() const {
  Guidance guidance{landmarks_};
  if (labels_)
    guidance.labels = std::make_shared<const LabelMaps>(LabelMaps{as_labels((*labels_)[0]), as_labels((*labels_)[1])});
  if (rigid_mask_) guidance.rigid_mask = as_volume(*rigid_mask_);
  if (incompressible_mask_) guidance.incompressible_mask = as_volume(*incompressible_mask_);
  return guidance;
}

}  // namespace voxflow
