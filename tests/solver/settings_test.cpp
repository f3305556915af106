// The options, and the pyramid that follows from them.
#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "core/error.h"
#include "solver/options/option_table.h"
#include "solver/options/presets.h"
#include "solver/options/settings.h"
#include "solver/pyramid/levels.h"
#include "support/messages.h"

namespace voxflow {
namespace {

std::vector<Size3> level_sizes(const Grid& grid, const Options& options = {.ratio = 2, .coarsest = 8}) {
  std::vector<Size3> sizes;
  for (const Level& level : plan_levels(grid, grid, options)) sizes.push_back(level.fixed.size);
  return sizes;
}

TEST(Levels, HalveDownToTheCoarsestExtent) {
  EXPECT_EQ(level_sizes({{64, 65, 40}}), (std::vector<Size3>{{9, 9, 6}, {17, 17, 11}, {33, 33, 21}, {64, 65, 40}}));
  EXPECT_EQ(level_sizes({{63, 65, 40}}).size(), 3);
  EXPECT_EQ(level_sizes({{64, 64, 64}}, {.ratio = 1.5, .max_levels = 2}),
            (std::vector<Size3>{{43, 43, 43}, {64, 64, 64}}));
  EXPECT_EQ(level_sizes({{3, 2, 1}}), (std::vector<Size3>{{3, 2, 1}}));
}

TEST(Levels, ReduceThickSlicesLast) {
  EXPECT_EQ(level_sizes({{65, 65, 17}, {1, 1, 4}}),
            (std::vector<Size3>{{9, 9, 9}, {17, 17, 17}, {33, 33, 17}, {65, 65, 17}}));
}

TEST(Levels, KeepFourSlicesOfASlabAndIgnoreASingleSlice) {
  EXPECT_EQ(level_sizes({{65, 65, 8}}), (std::vector<Size3>{{9, 9, 4}, {17, 17, 4}, {33, 33, 5}, {65, 65, 8}}));
  EXPECT_EQ(level_sizes({{33, 1, 65}, {1, 0.01, 1}}), (std::vector<Size3>{{9, 1, 17}, {17, 1, 33}, {33, 1, 65}}));
}

TEST(Levels, DoNotHangOnTheLastDigitOfASpacing) {
  for (const double change : {-1e-7, 1e-7}) {
    EXPECT_EQ(level_sizes({{64, 64, 64}, {0.7, 0.7 + change, 0.7 - change}}), level_sizes({{64, 64, 64}}));
  }
}

TEST(Levels, KeepTheCornersOfBothGridsInPlace) {
  const Grid fixed{{70, 51, 23}, {0.8, 0.9, 2.5}, {5, -6, 7}, Mat3::rotation({0.1, 0.2, 0.3})};
  const Grid moving{{130, 40, 9}, {0.4, 1.3, 6}, {-1, 2, 3}};
  const auto far_corner = [](const Grid& grid) {
    return grid.index_to_world()(Vec3(grid.size[0] - 1, grid.size[1] - 1, grid.size[2] - 1));
  };
  const std::vector<Level> levels = plan_levels(fixed, moving, {.ratio = 2, .coarsest = 8});
  ASSERT_EQ(levels.size(), 4);
  EXPECT_EQ(levels.back().fixed, fixed);
  EXPECT_EQ(levels.back().moving.size, (Size3{66, 40, 9}));
  for (const Level& level : levels) {
    EXPECT_EQ(level.fixed.origin, fixed.origin);
    EXPECT_LT(norm(far_corner(level.fixed) - far_corner(fixed)), 1e-9);
    EXPECT_LT(norm(far_corner(level.moving) - far_corner(moving)), 1e-9);
    EXPECT_LT(norm(level.spacing - 1 / level.fixed.finest_spacing() * level.fixed.spacing), 1e-9);
  }
}

TEST(Options, EveryPresetIsInRangeAndSurvivesAsText) {
  for (const Preset& candidate : presets()) {
    Options options = presets().back().options;
    options.preset = candidate.options.preset;
    options.chooses = candidate.options.chooses;
    for (const OptionSpec& spec : option_table())
      set_option(options, spec.name, to_text(spec.value(candidate.options)));
    EXPECT_TRUE(options == preset(options.preset)) << options.preset;
  }
}

TEST(Options, EachNameSetsItsOwnMember) {
  const NamedValues defaults = option_values({});
  std::set<std::string> names;
  for (const OptionSpec& spec : option_table()) {
    EXPECT_TRUE(names.insert(spec.name).second) << spec.name;
    Options options;
    for (const char* text : {"3", "0.5", "center", "raw", "add", "true", "false", "half", "xz"}) {
      if (options == Options{}) spec.parse(options, text);
    }
    std::vector<std::string> changed;
    for (std::size_t i = 0; const auto& [name, value] : option_values(options)) {
      if (value != defaults[i++].second) changed.push_back(name);
    }
    EXPECT_EQ(changed, std::vector{spec.name});
  }
}

TEST(Options, RefuseNonsenseAndKeepTheirValue) {
  for (const OptionSpec& spec : option_table()) {
    for (const std::string text : {"", "nan", "inf", "-1", "1e9", "99999999999", "1x", "2,,3", "maybe"}) {
      Options options;
      EXPECT_EQ(message_of<UsageError>([&] { set_option(options, spec.name, text); }),
                spec.name + " is '" + text + "', but must be " + spec.allowed);
      EXPECT_TRUE(options == Options{}) << spec.name;
    }
  }
}

TEST(Options, RangesIncludeTheirEndsAndErrorsStateThem) {
  Options options;
  const auto complaint = [&](const char* name, const char* text) {
    return message_of<UsageError>([&] { set_option(options, name, text); });
  };
  for (const char* end : {"0", "1"}) EXPECT_NO_THROW(set_option(options, "keep", end));
  EXPECT_EQ(complaint("keep", "1.001"), "keep is '1.001', but must be a number from 0 to 1");
  for (const char* end : {"0", "0.5", "20"}) EXPECT_NO_THROW(set_option(options, "trend_sigma", end));
  EXPECT_EQ(complaint("trend_sigma", "0.2"), "trend_sigma is '0.2', but must be 0, or a number from 0.5 to 20");
  EXPECT_EQ(complaint("guards", "1.5"), "guards is '1.5', but must be a whole number from 0 to 100");
  EXPECT_EQ(complaint("iterations", "8,0"),
            "iterations is '8,0', but must be whole numbers from 1 to 10000, separated by commas");
  EXPECT_EQ(complaint("update", "mix"), "update is 'mix', but must be one of compose, add");
  EXPECT_EQ(complaint("lamda", "1"), "there is no option 'lamda'");
  EXPECT_PRED2(mentions, message_of<UsageError>([] { preset("fast"); }),
               "preset is 'fast', but must be one of auto, motion, ");
}

TEST(Settings, OverrideAPresetThatIsChosenLaterEvenWithTheDefaultsValue) {
  const Settings settings = settings_from({{"lambda", to_text(Options{}.lambda)}, {"warps", "3,2"}});
  for (const Preset& chosen : presets()) {
    Options expected = chosen.options;
    expected.lambda = Options{}.lambda;
    expected.warps = {{3, 2}};
    if (expected.chooses || expected.measure_noise) expected.given = {"lambda", "warps"};
    EXPECT_TRUE(settings.laid_over(chosen.options) == expected) << expected.preset;
  }
}

TEST(Settings, InitIsRefinedByAnAlignmentBesideItAndOverridesAWeakerOne) {
  Settings aligning = settings_from({{"preset", "followup"}, {"align", "rigid"}});
  Settings stronger;
  stronger.use_init();
  stronger.fall_back_on(aligning);
  EXPECT_EQ(stronger.options().align, Align::None);
  EXPECT_EQ(stronger.options().preset, "followup");
  aligning.use_init();
  EXPECT_EQ(aligning.options().align, Align::Rigid);
  EXPECT_EQ(message_of<UsageError>([] {
              settings_from({{"align", "center"}}).use_init();
            }),
            "--init takes the place of --align center; give only one");
}

TEST(Options, CountsRunCoarseToFineAndTheFirstServesAllCoarserLevels) {
  Options options;
  set_option(options, "warps", "9, 4,2");
  EXPECT_EQ((std::array{options.warps.at(0), options.warps.at(1), options.warps.at(2), options.warps.at(7)}),
            (std::array{2, 4, 9, 9}));
}

}  // namespace
}  // namespace voxflow
