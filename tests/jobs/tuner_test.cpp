#include "jobs/tuner.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/configurations.h"
#include "support/messages.h"

namespace voxflow {
namespace {

using testing::HasSubstr;

class Tuner : public testing::Test {
 protected:
  /// The kernel's work-items then leave out part of each tile: a wrong result, and no error.
  Tuning with_gaps_in(const std::string& kernel) const {
    Tuning tuning = sound;
    (tuning.kernel_shapes[kernel] = tuning.shape).group = {8, 5, 1};
    return tuning;
  }

  Tuning best_of(const std::vector<Tuning>& candidates) {
    return find_best_tuning(device.info(), candidates, {.precision = Precision::Float}, 16,
                            [&](const std::string& line) { lines.push_back(line); });
  }

  Device& device = shared_device(configuration("tiles"));
  Tuning sound = device.tuning();
  std::vector<std::string> lines;
};

TEST_F(Tuner, DiscardsACandidateWithAWrongResult) {
  const Tuning best = best_of({with_gaps_in("rof"), sound});
  EXPECT_THAT(lines, ElementsAre(HasSubstr("discarded, as its field differs"), HasSubstr(" ms")));
  EXPECT_EQ(best.schedule, sound.schedule);
  EXPECT_EQ(best.kernel_shapes.at("rof"), sound.shape);
}

TEST_F(Tuner, ChecksThePyramidTooAndFailsIfNothingIsLeft) {
  EXPECT_PRED2(mentions, message_of<DeviceError>([&] { best_of({with_gaps_in("pyramid")}); }), "no variant");
}

}  // namespace
}  // namespace voxflow
