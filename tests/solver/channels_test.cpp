#include "solver/registration.h"
#include "solver/scenes.h"
#include "support/messages.h"

namespace voxflow::scenes {
namespace {

constexpr Affine diagonal_shift{.offset = {1.2, -0.9, 0.7}};

/// Its texture is constant along the axes where `sees` is zero, so motion along those does not show.
Channel partly_blind(const Vec3& sees, const Grid& fixed = box, const Grid& moving = box) {
  const Affine flatten{Mat3::diagonal(sees)};
  return {tissue.sample(fixed, flatten * diagonal_shift), tissue.sample(moving, flatten)};
}

Pair joined(const Channel& first, const Channel& second) {
  return {.fixed = first.fixed, .moving = first.moving, .further_channels = {second}};
}

double error_of(const Pair& pair) { return field_error(solve(pair).field, diagonal_shift, 3).mean; }

TEST(Channels, ThatEachSeePartOfTheMotionRecoverAllOfIt) {
  const Channel across = partly_blind({1, 1, 0});
  const Channel along = partly_blind({0, 0, 1});
  EXPECT_GT(error_of({across.fixed, across.moving}), 0.6);
  EXPECT_GT(error_of({along.fixed, along.moving}), 1.4);
  EXPECT_LT(noted("error", error_of(joined(across, along))), 0.1);
}

TEST(Channels, MayLieOnOtherGrids) {
  const Grid finer = centered_grid({60, 58, 56}, {0.9, 0.9, 0.9}, Mat3::rotation({0.2, 3, -0.1}));
  const Grid partial = centered_grid({24, 34, 25}, {1.2, 1.1, 1.3});
  const Pair pair = joined(partly_blind({1, 1, 0}), partly_blind({0, 0, 1}, finer, partial));
  EXPECT_LT(noted("error", error_of(pair)), 0.1);
}

TEST(Channels, ThatDisagreeAreSettledByTheirWeights) {
  const Affine left{.offset = {-0.5, 0, 0}};
  const Affine right{.offset = {0.5, 0, 0}};
  Pair pair = tissue_pair(left);
  for (const auto& [weight, expected] : {std::pair{0.02, left}, {1, Affine{}}, {50, right}}) {
    pair.further_channels = {{tissue.sample(box, right), pair.moving, weight}};
    EXPECT_LT(noted(fmt::format("weight_{}", weight), field_error(solve(pair).field, expected, 3).mean), 0.15);
  }
}

TEST(Channels, ThatRepeatTheFirstChangeLittle) {
  Pair pair = tissue_pair(bending);
  const Field alone = solve(pair).field;
  pair.further_channels = {{pair.fixed, pair.moving, 3}, {pair.fixed, pair.moving, 0.5}};
  EXPECT_LT(noted("difference", field_error(solve(pair).field, alone).mean), 0.02);
}

TEST(Channels, BeyondTheFirstOnesGridAreRefused) {
  Grid elsewhere = box;
  elsewhere.origin[2] += 100;
  const Pair pair = joined(partly_blind({1, 1, 1}), partly_blind({1, 1, 1}, box, elsewhere));
  EXPECT_PRED2(mentions, message_of<UnusableVolume>([&] { solve(pair); }), "within the first channel");
}

}  // namespace
}  // namespace voxflow::scenes
