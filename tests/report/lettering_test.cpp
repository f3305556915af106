#include "report/lettering.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace voxflow {
namespace {

TEST(Lettering, AnOutlineShowsWhiteTextOnWhiteAllAround) {
  constexpr Rgb white{255, 255, 255};
  Picture plain{30, 30};
  write_on(plain, 8, 20, "L", {14, white});
  Picture outlined{30, 30, std::vector(900, white)};
  write_on(outlined, 8, 20, "L", {14, white, 0, true});
  int edges = 0;
  for (int y = 1; y < 29; ++y) {
    for (int x = 1; x < 29; ++x) {
      const int beside =
          std::max({plain.at(x - 1, y)[0], plain.at(x + 1, y)[0], plain.at(x, y - 1)[0], plain.at(x, y + 1)[0]});
      if (plain.at(x, y)[0] > 0 || beside < 128) continue;
      ++edges;
      EXPECT_LT(outlined.at(x, y)[0], 128) << x << ", " << y;
    }
  }
  EXPECT_GT(edges, 5);
}

TEST(Lettering, WrappedLinesKeepEveryWordWithinTheWidth) {
  const std::vector<std::string> lines = wrapped_lines("The volumes are less alike than they were before.", 120, {});
  ASSERT_GT(lines.size(), 1);
  std::string joined;
  for (const std::string& line : lines) {
    joined += line + " ";
    Picture beyond{50, 30};
    write_on(beyond, -121, 20, line, {14, {255, 255, 255}});
    EXPECT_EQ(beyond.pixels, (Picture{50, 30}.pixels)) << line;
  }
  EXPECT_EQ(joined, "The volumes are less alike than they were before. ");
}

}  // namespace
}  // namespace voxflow
