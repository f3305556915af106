#include "field/apply.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "core/error.h"
#include "field/compose.h"
#include "field/invert.h"
#include "field/itk_spline.h"
#include "support/configurations.h"
#include "support/phantom.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

const Grid input_grid = centered_grid({47, 13, 9}, {0.5, 1.7, 2}, Mat3::rotation({0.2, -0.1, 3}));
const Grid output_grid = centered_grid({19, 17, 11}, {1.3, 1.2, 1.9}, Mat3::rotation({0, 1.6, 0.3}));
const Affine oblique_turn{Mat3::rotation({0.1, 0.2, -0.1}) * Mat3::diagonal({1.1, 0.9, 1}), {0.7, -0.4, 0.3}};

Device& rows_device() { return shared_device(configuration("rows")); }

Volume white_noise(const Grid& grid) {
  std::mt19937 random(3);
  Volume volume(grid);
  for (float& value : volume.writable()) value = std::ldexp(random(), -32);
  return volume;
}

template <typename Pixel>
Image image_of(const Grid& grid, PixelType type, const std::vector<Pixel>& values) {
  Image image = allocate_image({grid, type});
  for (std::size_t at = 0; at < values.size(); ++at) image.volume().set(at, values[at]);
  return image;
}

template <typename Pixel>
std::vector<Pixel> values_of(const Image& image) {
  std::vector<Pixel> values(image.grid.voxels());
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = image.volume().get<Pixel>(at);
  return values;
}

/// ITK reads beyond a slab of two or three slices, so it gets them mirrored several times, which is the same spline.
std::function<double(const Vec3&)> itk_spline_of_slab(const Volume& volume, int degree) {
  const int slices = volume.grid.size[2];
  if (slices == 1 || slices > 3) return itk_spline(volume, degree);
  Volume thick(Grid{.size = {volume.grid.size[0], volume.grid.size[1], 9}});
  for_each_voxel(thick.grid.size, [&](Voxel voxel) {
    float& value = thick.writable()[dense_index(thick.grid.size, voxel)];
    voxel[2] = slices - 1 - std::abs(voxel[2] % (2 * slices - 2) - slices + 1);
    value = volume.voxels()[dense_index(volume.grid.size, voxel)];
  });
  return
      [slices, spline = itk_spline(thick, degree)](const Vec3& at) { return at[2] < slices - 0.5 ? spline(at) : NAN; };
}

void expect_itk_spline(Device& device, const Grid& from, const Grid& onto, const Affine& map, int degree) {
  const std::array kinds{Interpolation::Nearest, Interpolation::Linear, Interpolation::Cubic, Interpolation::Quintic};
  const Volume noise = white_noise(from);
  const auto expected_at = itk_spline_of_slab(noise, degree);
  const Applied applied =
      apply_chain(device, {map}, noise, onto, {.interpolation = kinds[(degree + 1) / 2], .fill = -7});
  const Affine to_input = from.world_to_index() * map * onto.index_to_world();
  std::size_t inside = 0;
  double worst = 0;
  for_each_voxel(onto.size, [&](const Voxel& voxel) {
    const double expected = expected_at(to_input(to_point(voxel)));
    inside += std::isnan(expected) ? 0 : 1;
    const double miss =
        applied.image.volume().get<float>(dense_index(onto.size, voxel)) - (std::isnan(expected) ? -7 : expected);
    if (!(std::abs(miss) <= worst)) worst = std::abs(miss);
  });
  EXPECT_LT(worst, 2e-5) << "degree " << degree;
  EXPECT_GT(inside, onto.voxels() / 10);
  EXPECT_LT(inside, onto.voxels());
}

TEST(Apply, AgreesWithItksBSplinesInEveryConfiguration) {
  for (const Configuration& on : configurations()) {
    if (on.stencils_only || on.format == Format::Half) continue;
    SCOPED_TRACE(on.name);
    for (const int degree : {0, 1, 3, 5})
      expect_itk_spline(shared_device(on), input_grid, output_grid, oblique_turn, degree);
  }
}

TEST(Apply, AgreesWithItkOnSlicesAndThinSlabs) {
  for (const int slices : {1, 2, 3}) {
    for (const int degree : {3, 5}) {
      expect_itk_spline(rows_device(), centered_grid({12, 9, slices}), centered_grid({15, 8, slices}),
                        {Mat3::rotation({0, 0, 0.3}), {0.2, 0.1, 0.3}}, degree);
    }
  }
}

TEST(Apply, WorksInBlocksWhereMemoryIsShort) {
  DeviceOptions options = configuration("rows").options;
  options.max_memory = 4'000'000;
  Device small(options);
  const Grid from = centered_grid({130, 70, 60});
  for (const int degree : {0, 1, 5})
    expect_itk_spline(small, from, centered_grid({45, 21, 9}, {3, 3, 1.1}), {.offset = {0.3, 0.4, 0.3}}, degree);
  EXPECT_LE(small.take_peak_bytes(), *options.max_memory);
  EXPECT_GT(from.voxels() * 2 * sizeof(float), *options.max_memory);

  const Chain chain{field_of(from, ripple({2, 1, 1}, 40)), oblique_turn, field_of(from, ripple({1, 2, 1}, 50))};
  EXPECT_LT(field_error(compose_chain(small, chain, from), compose_chain(rows_device(), chain, from)).greatest, 1e-4);
}

TEST(Apply, KeepsEveryBitOfALabel) {
  const std::vector<std::uint64_t> ids{16'777'217, 16'777'218, 0xffff'ffff'ffff'fffe, 0xffff'ffff'ffff'ffff};
  const Grid row{.size = {4, 1, 1}};
  for (const Interpolation kind : {Interpolation::Nearest, Interpolation::Label}) {
    const Applied moved =
        apply_chain(rows_device(), {Affine{.offset = {0.7, 0, 0}}}, image_of(row, PixelType::uint64, ids), row, {kind});
    EXPECT_EQ(values_of<std::uint64_t>(moved.image), (std::vector<std::uint64_t>{ids[1], ids[2], ids[3], 0}));
  }
}

TEST(Apply, LabelsFollowTheWeightOfAllTheirNeighbours) {
  // At (0.4, 0.4) the nearest voxel has 36% of the weight, and the label 9 has the rest.
  const Image labels = image_of<std::int16_t>({.size = {2, 2, 1}}, PixelType::int16, {-3, 9, 9, 9});
  for (const Configuration& on : configurations()) {
    if (on.stencils_only || on.format == Format::Half) continue;
    const auto label_at = [&](double along, Interpolation kind) {
      return values_of<std::int16_t>(
          apply_chain(shared_device(on), {}, labels, {.origin = {along, along, 0}}, {kind}).image)[0];
    };
    EXPECT_EQ(label_at(0.4, Interpolation::Nearest), -3);
    EXPECT_EQ(label_at(0.4, Interpolation::Label), 9);
    EXPECT_EQ(label_at(0.2, Interpolation::Label), -3);
  }
}

TEST(Apply, RoundsClipsAndFillsWithAir) {
  const Grid row{.size = {4, 1, 1}};
  const Image ct = image_of<std::int16_t>(row, PixelType::int16, {-1000, 0, 3, 400});
  const Chain shift{Affine{.offset = {0.6, 0, 0}}};
  EXPECT_EQ(values_of<std::int16_t>(apply_chain(rows_device(), shift, ct, row).image),
            (std::vector<std::int16_t>{-400, 2, 241, -1000}));
  const Applied narrow = apply_chain(rows_device(), shift, ct, row, {.type = PixelType::int8, .fill = 5});
  EXPECT_EQ(values_of<std::int8_t>(narrow.image), (std::vector<std::int8_t>{-128, 2, 127, 5}));
  EXPECT_EQ(narrow.clipped, 2);
  for (const double fill : {1e6, 0.5, double{NAN}})
    EXPECT_THROW(apply_chain(rows_device(), shift, ct, row, {.fill = fill}), UsageError);
}

TEST(Apply, AMissingVoxelSpoilsNoOther) {
  Volume flat{{.size = {30, 5, 5}}, std::vector<float>(750, 2.0F)};
  flat.writable()[375] = NAN;
  const Applied applied = apply_chain(rows_device(), {Affine{.offset = {0.3, 0.3, 0.3}}}, flat, flat.grid,
                                      {.interpolation = Interpolation::Quintic, .fill = -1});
  const std::vector<float> values = values_of<float>(applied.image);
  EXPECT_EQ(std::ranges::count(values, -1.0F), 1);
  EXPECT_EQ(std::ranges::count_if(values, [](float value) { return std::abs(value - 2) < 1e-5; }), 749);
}

TEST(Compose, PassesPointsThroughTheFirstTransformFirst) {
  const PointMap first = ripple({1, 0.5, 0.8}, 60);
  const Affine last{Mat3::rotation({0, 0, 0.2}), {3, 1, -2}};
  const Grid wide = centered_grid({31, 25, 22}, {2, 2.5, 3}, Mat3::rotation({1, 0, 0}));
  const Field composed = compose_chain(
      rows_device(), {field_of(output_grid, first), oblique_turn, field_of(wide, last), oblique_turn}, output_grid);
  EXPECT_LT(
      field_error(composed, [&](const Vec3& x) { return (oblique_turn * last * oblique_turn)(first(x)); }).greatest,
      1e-4);
}

TEST(Invert, UndoesAFieldThatTurnsFar) {
  const Affine far{Mat3::rotation({0.5, 2, 0}), {40, -10, 5}};
  const Field field = field_of(output_grid, [&](const Vec3& x) { return far(ripple({1.5, 1, 1}, 25)(x)); });
  Grid moving = centered_grid({9, 8, 7});
  moving.origin = moving.origin + far.offset;
  const Inversion inversion = invert_field(rows_device(), field, moving);
  EXPECT_LT(inversion.worst_error, 1e-3);
  EXPECT_LT(field_error(compose_chain(rows_device(), {inversion.field, field}, moving), Affine{}).greatest, 1e-3);
}

}  // namespace
}  // namespace voxflow
