#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "cli/support/command_fixture.h"
#include "support/full_run.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using RandomInputs = CommandTest;

/// Spreads values from 0 to 1 over the whole range of an integer type, or over a vast one of a floating type.
template <typename Pixel>
std::string stored_as(const std::vector<float>& values) {
  const double low = std::max<double>(std::numeric_limits<Pixel>::lowest(), -1e30);
  const double high = std::min<double>(std::numeric_limits<Pixel>::max(), 1e30);
  std::string bytes;
  for (const double value : values) {
    const auto pixel = static_cast<Pixel>(std::lerp(low, high, std::clamp(value, 0.0, 0.999)));
    bytes.append(reinterpret_cast<const char*>(&pixel), sizeof pixel);
  }
  return bytes;
}

class RandomImages {
 public:
  explicit RandomImages(unsigned seed) : random_(seed) {}

  Grid grid() {
    Size3 size;
    Vec3 spacing;
    Vec3 turn;
    Vec3 flips;
    const bool is_oblique = below(3) > 0;
    for (int axis = 0; axis < 3; ++axis) {
      size[axis] = 1 + below(below(3) == 0 ? 3 : 36);
      spacing[axis] = std::exp(between(-1.5, 2.5));
      turn[axis] = is_oblique ? between(-2, 2) : 0;
      flips[axis] = below(2) == 0 ? 1 : -1;
    }
    return centered_grid(size, spacing, Mat3::rotation(turn) * Mat3::diagonal(flips));
  }

  /// A MetaImage file of any pixel type.
  std::string file(const Grid& grid) {
    const std::vector<std::pair<const char*, std::string (*)(const std::vector<float>&)>> types{
        {"UCHAR", stored_as<std::uint8_t>},
        {"CHAR", stored_as<std::int8_t>},
        {"USHORT", stored_as<std::uint16_t>},
        {"SHORT", stored_as<std::int16_t>},
        {"UINT", stored_as<std::uint32_t>},
        {"INT", stored_as<std::int32_t>},
        {"ULONG_LONG", stored_as<std::uint64_t>},
        {"LONG_LONG", stored_as<std::int64_t>},
        {"FLOAT", stored_as<float>},
        {"DOUBLE", stored_as<double>}};
    const auto& [type, store] = types[below(static_cast<int>(types.size()))];
    const auto listed = [](const Vec3& vector) { return fmt::format("{}", fmt::join(vector.values, " ")); };
    return fmt::format(
               "NDims = 3\nBinaryData = True\nDimSize = {}\nElementSpacing = {}\nOffset = {}\n"
               "TransformMatrix = {} {} {}\nElementType = MET_{}\nElementDataFile = LOCAL\n",
               fmt::join(grid.size, " "), listed(grid.spacing), listed(grid.origin), listed(grid.direction.column(0)),
               listed(grid.direction.column(1)), listed(grid.direction.column(2)), type) +
           store(voxels_of(Texture(20).sample(grid, Affine{.offset = {between(-2, 2), 0, 0}})));
  }

 private:
  // The standard's distributions differ between libraries; its generators do not.
  int below(int bound) { return static_cast<int>(random_() % bound); }
  double between(double low, double high) { return std::lerp(low, high, below(10000) / 10000.0); }

  std::mt19937 random_;
};

TEST_F(RandomInputs, EndInAFiniteFieldOrAClearRefusal) {
  const unsigned cases = is_full_run() ? 60 : 24;
  const Words formats{"nii", "nii.gz", "mha", "nrrd"};
  unsigned fields = 0;
  for (unsigned seed = 0; seed < cases; ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    RandomImages random(seed);
    const Grid grid = random.grid();
    save("fixed.mha", random.file(grid));
    save("moving.mha", random.file(seed % 3 == 0 ? grid : random.grid()));
    const std::string output = fmt::format("{}.{}", seed, formats[seed % formats.size()]);
    const Files before = files();
    const Outcome outcome = voxflow({"register", "fixed.mha", "moving.mha", "-o", output, "--json", "/dev/stdout"});
    if (outcome.status != 0) {
      // Two thin grids may cross without a voxel in common. Nothing else is a reason.
      EXPECT_NE(seed % 3, 0);
      EXPECT_TRUE(refused(outcome, before, 3, {".mha", "no usable voxel of the fixed volume meets"}));
      continue;
    }
    ++fields;
    // The reader throws on NaN and Inf.
    const Grid written = load_field(output).grid;
    EXPECT_EQ(written.size, grid.size);
    for (const Vec3& index : {Vec3(0, 0, 0), Vec3(30, 0, 0), Vec3(0, 30, 0), Vec3(0, 0, 30)}) {
      EXPECT_LT(norm(written.index_to_world()(index) - grid.index_to_world()(index)), 1e-3);
    }
    EXPECT_EQ(nlohmann::json::parse(outcome.out).at("folded_voxels"), 0);
  }
  EXPECT_GT(fields, cases * 9 / 10);
}

}  // namespace
}  // namespace voxflow
