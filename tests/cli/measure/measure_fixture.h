#pragma once

#include <algorithm>
#include <cmath>

#include "cli/support/command_fixture.h"
#include "io/image/read.h"
#include "io/image/write.h"
#include "io/transform/transform_file.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {

class MeasureTest : public CommandTest {
 protected:
  /// Takes each voxel's value from its index.
  template <typename Formula>
  void save_image(const std::string& name, const ImageLayout& layout, Formula formula) const {
    const Image image = allocate_image(layout);
    for_each_voxel(layout.grid.size, [&](const Voxel& voxel) {
      auto value = formula(voxel);
      const Pixels one{reinterpret_cast<std::byte*>(&value),
                       std::is_integral_v<decltype(value)> ? PixelType::int64 : PixelType::float64};
      static_assert(sizeof value == 8);
      for (int frame = 0; frame < layout.frames; ++frame)
        copy_pixels(one, image.volume(frame).from(dense_index(layout.grid.size, voxel)), 1);
    });
    publish(name, write_image, image, NiftiIntent{});
  }

  void save_field(const std::string& name, const PointMap& map) const {
    publish(name, write_image, field_of(grid, map), NiftiIntent{});
  }

  template <typename Write, typename... Content>
  void publish(const std::string& name, Write write, const Content&... content) const {
    Outputs outputs({folder / name}, {});
    write(outputs, folder / name, content...);
    outputs.commit();
  }

  Image load(const std::string& name) const { return read_image(folder / name, {}, {}); }

  std::string printed(const Words& arguments) const {
    const Outcome outcome = voxflow(arguments);
    EXPECT_TRUE(succeeded(outcome));
    return outcome.out;
  }

  nlohmann::json figures(const Words& arguments) const {
    return nlohmann::json::parse(printed(arguments + Words{"--format", "json"}));
  }

  static auto all_near(double value, double tolerance = 2e-5) {
    return testing::Each(testing::NanSensitiveFloatNear(value, tolerance));
  }

  /// Beyond the whole numbers that a double holds.
  static constexpr std::int64_t huge_id = (std::int64_t{1} << 53) + 1;
  const Grid grid = centered_grid({12, 10, 8}, {1, 1.5, 2.5}, Mat3::rotation({0.2, 1.2, -0.4}));
};

}  // namespace voxflow
