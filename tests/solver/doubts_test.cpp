// The warnings about a doubtful result, and the test of a doubtful device.
#include <gmock/gmock.h>

#include <random>

#include "solver/options/presets.h"
#include "solver/scenes.h"
#include "solver/self_test/warm_up.h"
#include "support/messages.h"

namespace voxflow::scenes {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> warnings_of(const Pair& pair, const Options& options = {}) {
  std::vector<std::string> warnings;
  solve(pair, options, {}, {.warn = [&](const std::string& warning) { warnings.push_back(warning); }});
  return warnings;
}

TEST(Warnings, AreAbsentForAGoodPairEvenIfItIsNoisyOrUnevenlyLit) {
  Pair pair = tissue_pair(bending);
  EXPECT_THAT(warnings_of(pair), IsEmpty());
  EXPECT_THAT(warnings_of({pair.fixed, pair.fixed}), IsEmpty());
  const Volume lit = painted(box, [](const Vec3& point) { return 500 * tissue(point) * (1 + point[0] / 60) - 100; });
  EXPECT_THAT(warnings_of({pair.fixed, lit}), IsEmpty());
  std::mt19937 engine(1);
  for (Volume* volume : {&pair.fixed, &pair.moving}) {
    for (float& voxel : volume->writable()) voxel += 0.4F * std::ldexp(static_cast<float>(engine()), -32);
  }
  EXPECT_THAT(warnings_of(pair), IsEmpty());
}

TEST(Warnings, SuggestMultimodalForOtherContrastsUnlessItIsInUse) {
  const Pair same = tissue_pair(Affine{.offset = {0.6, -0.4, 0.3}});
  const Volume inverted = painted(box, [](const Vec3& point) { return -tissue(point); });
  const Volume folded = painted(box, [](const Vec3& point) { return std::abs(tissue(point) - 0.55); });
  for (const Volume& moving : {inverted, folded}) {
    EXPECT_THAT(warnings_of({same.fixed, moving}), Contains(HasSubstr("--preset auto")));
    EXPECT_THAT(warnings_of({same.fixed, moving}, preset("multimodal")), IsEmpty());
  }
  EXPECT_THAT(warnings_of({same.fixed, inverted}, preset("followup")), Contains(HasSubstr("--preset multimodal")));
}

TEST(Warnings, BlameAStartThatMadeThingsWorse) {
  Pair pair = tissue_pair(Affine{});
  pair.start = Affine{Mat3::rotation({0, 0, 2})};
  EXPECT_THAT(warnings_of(pair), Contains(AllOf(HasSubstr("less similar than the start"), HasSubstr("--init"))));
}

TEST(Warnings, BlameAnAlignmentThatMadeThingsWorse) {
  Grid off_center = box;
  off_center.origin = off_center.origin + Vec3(14, 12, -10);
  EXPECT_THAT(warnings_of(tissue_pair(Affine{}, box, off_center), {.align = Align::Center}),
              Contains(AllOf(HasSubstr("less similar than the start"), HasSubstr("--align none"))));
}

TEST(SelfTest, PassesOnlyOnADeviceThatComputesRightly) {
  Device& sound = shared_device(configuration("rows"));
  EXPECT_NO_THROW(self_test(sound, {Precision::Float, true}));
  EXPECT_NO_THROW(self_test(shared_device(configuration("fused_half")), {Precision::Half, true}));

  // Two work-items then walk the same rows, and subtract the base twice.
  Tuning tuning = sound.tuning();
  (tuning.kernel_shapes["flow"] = tuning.shape).group = {1, 1, 2};
  Device faulty(sound.info(), tuning, {});
  EXPECT_PRED2(mentions, message_of<DeviceError>([&] { self_test(faulty, {Precision::Float}); }), "computes wrongly");
}

}  // namespace
}  // namespace voxflow::scenes
