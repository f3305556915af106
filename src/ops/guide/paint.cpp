#include "ops/guide/paint.h"

namespace voxflow {

Planes paint(Device& device, const Planes& colours, int count, Format format) {
  Planes planes = device.lease(colours.size(), count, format);
  device.launch({"paint", {{"TARGET", format}}}, colours.size(), {colours.layout, count, colours, planes});
  return planes;
}

}  // namespace voxflow
