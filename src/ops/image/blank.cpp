#include "ops/image/blank.h"

#include "ops/arguments.h"

namespace voxflow {

Planes mark_blank(Device& device, const Planes& image, float value, const Planes& region, const Affine& to_region) {
  Planes marks = device.lease_like(image);
  device.launch({"blank", {{"STATE", image.format}}}, image.size(),
                {image.layout, value, to_map(to_region), region.layout, region, image, marks});
  return marks;
}

MaskedImage hide(Device& device, const MaskedImage& source, const Planes& marks, float least) {
  MaskedImage hidden{device.lease(marks.size(), 1), device.lease_like(marks)};
  device.launch({"hide", {{"STATE", marks.format}}}, marks.size(),
                {marks.layout, least, marks, source.image, source.mask, hidden.image, hidden.mask});
  return hidden;
}

}  // namespace voxflow
