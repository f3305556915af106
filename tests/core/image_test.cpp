#include <gmock/gmock.h>

#include "core/parallel.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

using testing::ElementsAre;

const Grid row_of_three{{3, 1, 1}};

TEST(Image, ACopySharesItsVoxelsUntilOneIsWritten) {
  const Volume first(row_of_three, {1, 2, 3});
  Volume second = first;
  EXPECT_EQ(second.data, first.data);
  const float* const written = second.writable().data();
  second.writable()[1] = 7;
  EXPECT_EQ(second.voxels().data(), written);
  EXPECT_THAT(voxels_of(first), ElementsAre(1, 2, 3));
  EXPECT_THAT(voxels_of(second), ElementsAre(1, 7, 3));
}

TEST(Image, PassesOverManyValuesMissNone) {
  const std::size_t count = 2 * run_length + 21;
  for (const std::size_t place : {std::size_t{0}, run_length - 2, run_length + 7, count - 2}) {
    std::vector<float> values(count, 1);
    values[place] = -2;
    values[place + 1] = 5;
    for (std::size_t at = 32; const float not_finite : {INFINITY, -INFINITY, NAN}) values[at += 16] = not_finite;
    const ValueRange range = value_range(pixels_of(values), count);
    EXPECT_EQ(std::pair(range.least, range.greatest), std::pair(-2.0, 5.0)) << place;
    EXPECT_EQ(count_equal(pixels_of(values), count, 1), count - 5);
    convert_to_floats(pixels_of(values), 2, 1, values);
    EXPECT_EQ(std::ranges::count(values, 3), count - 5);
    EXPECT_EQ(values[place + 1], 11);
  }
}

TEST(Image, BorrowedValuesAreNeverWritten) {
  const std::vector<float> values{1, 2, 3, 4, 5, 6, 7, 8, 9};
  Field field(borrowed_image({.grid = row_of_three, .channels = 3, .interleaved = false}, values.data()));
  EXPECT_EQ(field.plane().data(), values.data());
  field.writable(1)[0] = 0;
  EXPECT_EQ(values[3], 4);
  EXPECT_THAT(components_of(field), ElementsAre(ElementsAre(1, 2, 3), ElementsAre(0, 5, 6), ElementsAre(7, 8, 9)));
}

TEST(Image, AVolumeSharesFloatsAndConvertsTheRest) {
  Image floats = float_image(row_of_three, 2);
  floats.padding = -2000;
  EXPECT_EQ(Volume(floats, 0, 1).voxels().data(), floats.plane(1).data());
  EXPECT_EQ(Volume(floats, 0, 1).padding, -2000);

  const std::vector<std::int16_t> values{1, 2, 3, 4, 5, 6, 7, 8, 9};
  const Image interleaved =
      borrowed_image({.grid = row_of_three, .type = PixelType::int16, .channels = 3}, values.data());
  EXPECT_THAT(voxels_of(interleaved, 0, 1), ElementsAre(2, 5, 8));
  EXPECT_THAT(voxels_of(Field(interleaved), 0, 2), ElementsAre(3, 6, 9));
}

TEST(Image, ACropKeepsItsPlaceAndPadding) {
  const Image part = cropped(Volume(row_of_three, {1, 2, 3}, 3), {{1, 0, 0}, {2, 1, 1}});
  EXPECT_THAT(voxels_of(part), ElementsAre(2, 3));
  EXPECT_EQ(part.grid.origin[0], 1);
  EXPECT_EQ(part.padding, 3);
}

TEST(Image, VolumesAndFieldsRefuseAnotherShape) {
  EXPECT_THROW(Volume(row_of_three, {1, 2}), std::logic_error);
  EXPECT_THROW(Field(float_image(row_of_three, 2)), std::logic_error);
}

}  // namespace
}  // namespace voxflow
