#include "report/raster.h"

#include <gmock/gmock.h>

namespace voxflow {
namespace {

TEST(Raster, ResizingKeepsARampInItsPlace) {
  Raster<float> ramp{21, 3};
  for (int y = 0; y < 3; ++y) {
    for (int x = 0; x < 21; ++x) ramp.at(x, y) = -100 + 200 * (static_cast<float>(x) + 0.5F) / 21;
  }
  for (const int width : {7, 21, 50}) {
    const Raster<float> result = resized(ramp, width, 5);
    for (int x = width / 3; x < 2 * width / 3; ++x) EXPECT_NEAR(result.at(x, 4), -100 + 200 * (x + 0.5) / width, 1e-3);
  }
}

TEST(Raster, OnePixelFillsAnySize) {
  constexpr Rgb colour{255, 7, 0};
  EXPECT_THAT(resized(Picture{1, 1, {colour}}, 33, 2).pixels, testing::Each(colour));
  EXPECT_THAT(resized(Picture{256, 200, std::vector(51200, colour)}, 1, 1).pixels, testing::ElementsAre(colour));
}

TEST(Raster, ADataAddressIsPaddedBase64) {
  for (int colours = 1; colours < 8; ++colours) {
    const std::string address = to_data_url(Shades{colours, colours}, Palette(colours));
    EXPECT_THAT(address, testing::MatchesRegex("data:image/png;base64,iVBORw0KGgo[A-Za-z0-9+/]+"
                                               "(ElFTkSuQmCC|SUVORK5CYII=|JRU5ErkJggg==)"));
    EXPECT_EQ((address.size() - address.find(',') - 1) % 4, 0);
  }
}

}  // namespace
}  // namespace voxflow
