#include "cli/measure/measure_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

class Average : public MeasureTest {
 protected:
  void save_constant(const std::string& name, const ImageLayout& layout, auto value) const {
    save_image(name, layout, [=](const Voxel&) { return value; });
  }

  Image average(const Words& arguments) const {
    printed(Words{"average", "-o", "out.nii"} + arguments);
    return load("out.nii");
  }

  static std::vector<std::int64_t> ids_of(const Image& image) {
    std::vector<std::int64_t> ids(image.grid.voxels());
    copy_pixels(image.volume(), {reinterpret_cast<std::byte*>(ids.data()), PixelType::int64}, ids.size());
    return ids;
  }
};

TEST_F(Average, WeighsImagesFrameByFrame) {
  save_constant("a.nii", {grid, PixelType::int16, 2}, 10.0);
  save_constant("b.mha", {grid, PixelType::uint8, 2}, 3.0);
  EXPECT_THAT(voxels_of(average({"a.nii", "b.mha"}), 1), all_near(6.5));
  EXPECT_THAT(voxels_of(average({"a.nii", "b.mha", "--weights", "1,3"})), all_near(4.75));
  const Image difference = average({"a.nii", "b.mha", "--sum", "--weights", "-1,2", "--type", "int8"});
  EXPECT_EQ(difference.type, PixelType::int8);
  EXPECT_THAT(voxels_of(difference), all_near(-4));
}

TEST_F(Average, WeighsFields) {
  save_field("a.nii", Affine{.offset = {2, 0, -4}});
  save_field("b.nrrd", ripple({1, 2, 3}, 40));
  average({"a.nii", "b.nrrd"});
  const auto halfway = [](const Vec3& point) { return ripple({0.5, 1, 1.5}, 40)(point) + Vec3(1, 0, -2); };
  EXPECT_LT(field_error(load_field("out.nii"), halfway).greatest, 1e-5);
}

TEST_F(Average, TakesTheSameVoxelsInAnotherOrder) {
  save("a.nii", Texture().sample(grid));
  save("b.nii", Texture().sample(canonical(grid)));
  EXPECT_THAT(voxels_of(average({"a.nii", "b.nii", "--sum", "--weights", "1,-1"})), all_near(0));
}

TEST_F(Average, AReferenceTakesEachInputWhereItHasVoxels) {
  save_constant("line.nii", {{.size = {4, 1, 1}}}, 0.0);
  save_constant("a.nii", {{.size = {2, 1, 1}}}, 2.0);
  save_constant("b.nii", {{.size = {2, 1, 1}, .origin = {1, 0, 0}}}, 6.0);
  const Words inputs{"a.nii", "b.nii", "--reference", "line.nii"};
  EXPECT_THAT(voxels_of(average(inputs)), testing::ElementsAre(2, 4, 6, testing::IsNan()));
  EXPECT_THAT(voxels_of(average(inputs + Words{"--sum"})), testing::ElementsAre(2, 8, 6, 0));
}

TEST_F(Average, NamesWhatDiffersBetweenGrids) {
  const Grid plain{{4, 5, 6}};
  save_constant("a.nii", {plain}, 1.0);
  for (const auto& [other, phrase] :
       {std::pair{Grid{{4, 5, 7}}, "size is 4 x 5 x 7, not 4 x 5 x 6"},
        {Grid{plain.size, {1, 1, 2}}, "spacing is 1 x 1 x 2 mm, not 1 x 1 x 1 mm"},
        {Grid{plain.size, {1, 1, 1}, {0.5, 1, 1}}, "origin is (0.5, 1, 1), not ("},
        {Grid{plain.size, {1, 1, 1}, {}, Mat3::rotation({0, 0, 0.1})}, "axes point along (0.995004, 0.0998334"}}) {
    save_constant("b.nii", {other}, 1.0);
    EXPECT_TRUE(refuses({"average", "a.nii", "b.nii", "-o", "out.nii"}, 3, {"a.nii", "b.nii", phrase, "--reference"}));
  }
}

TEST_F(Average, AVoteKeepsLargeIdsAndBreaksTiesInAnyOrder) {
  save_constant("a.nii", {grid, PixelType::uint8}, std::int64_t{9});
  save_constant("b.nii", {grid, PixelType::int64}, huge_id);
  save_constant("c.nii", {grid, PixelType::uint64}, huge_id - 1);
  EXPECT_THAT(ids_of(average({"--vote", "a.nii", "b.nii", "c.nii", "b.nii"})), testing::Each(huge_id));
  const std::vector<std::int64_t> halves = ids_of(average({"--vote", "b.nii", "c.nii"}));
  for (const std::int64_t id : {huge_id, huge_id - 1}) EXPECT_EQ(std::ranges::count(halves, id), grid.voxels() / 2);
  EXPECT_EQ(ids_of(average({"--vote", "c.nii", "b.nii"})), halves);
  const Image tie = average({"--vote", "a.nii", "b.nii", "b.nii", "--weights", "0.3,0.1,0.2"});
  EXPECT_EQ(std::ranges::count(ids_of(tie), 9), grid.voxels() / 2);
  EXPECT_EQ(average({"--vote", "a.nii", "a.nii", "b.nii"}).type, PixelType::uint8);
  EXPECT_TRUE(refuses({"average", "--vote", "b.nii", "-o", "new.nii", "--type", "float64"}, 3, {"cannot hold"}));
}

TEST_F(Average, AVoteOnOneGridNeedsNoDeviceMemory) {
  const auto stripes = [](const Voxel& at) { return std::int64_t{(at[0] + 3 * at[1] + at[2]) / 7}; };
  save_image("a.nii", {grid, PixelType::uint8}, stripes);
  save_constant("b.nii", {grid, PixelType::uint8}, std::int64_t{1});
  EXPECT_EQ(ids_of(average({"--vote", "b.nii", "a.nii", "a.nii", "--max-memory", "1K"})), ids_of(load("a.nii")));
}

TEST_F(Average, LittleMemoryGivesTheSameResults) {
  // One plane of floats on this grid is more than the limit.
  const Grid wide = centered_grid({64, 56, 48}, {1, 1, 1});
  const Grid shifted{wide.size, wide.spacing, wide.origin + Vec3(0.25, 0.25, 0.25)};
  for (const auto& [name, own] : {std::pair{std::string("a"), wide}, {"b", shifted}}) {
    const int width = name == "a" ? 7 : 9;
    save(name + ".nii", Texture().sample(own));
    publish(name + " field.nii", write_image, field_of(own, ripple({1, 2, 3}, 5 * width)), NiftiIntent{});
    save_image(name + " labels.nii", {own, PixelType::uint8},
               [&](const Voxel& at) { return std::int64_t{(at[0] + 3 * at[1] + at[2]) / width}; });
  }
  for (const Words& inputs : {Words{"a.nii", "b.nii"}, Words{"a field.nii", "b field.nii"},
                              Words{"a labels.nii", "b labels.nii", "--vote"}}) {
    const Words job = inputs + Words{"--reference", "a.nii"};
    const Image whole = average(job);
    const Image in_blocks = average(job + Words{"--max-memory", "600K"});
    for (int channel = 0; channel < whole.channels; ++channel) {
      EXPECT_THAT(voxels_of(in_blocks, 0, channel),
                  testing::Pointwise(testing::FloatNear(1e-5), voxels_of(whole, 0, channel)));
    }
  }
}

TEST_F(Average, Refusals) {
  save_field("field.nii", Affine{});
  const Words both{"average", "fixed.nii", "moving.nii", "-o", "out.nii"};
  for (const char* weights : {"1", "1,-1", "0,0", "1,nan"})
    EXPECT_TRUE(refuses(both + Words{"--weights", weights}, 2, {"--weights"}));
  EXPECT_TRUE(refuses(both + Words{"--vote"}, 3, {"fixed.nii", "not a label map"}));
  EXPECT_TRUE(refuses(both + Words{"field.nii"}, 3, {"field.nii", "3 channel(s)"}));
  EXPECT_TRUE(refuses(both + Words{"absent.nii"}, 3, {"absent.nii"}));
  EXPECT_TRUE(refuses({"average", "fixed.nii", "moving.nii", "-o", "moving.nii"}, 3, {"moving.nii"}));
}

/// Atlas a looks like the target in the lower half of x, and the other two in the upper half.
class Fusion : public Average {
 protected:
  Fusion() {
    save("target.nii", Texture().sample(wide));
    for (const auto& [name, id] : {std::pair{std::string("a"), huge_id}, {"b", 2}, {"c", 2}}) {
      Volume atlas = Texture().sample(wide);
      const Volume other = Texture(6, name[0]).sample(wide);
      for_each_voxel(wide.size, [&, own = name](const Voxel& at) {
        const std::size_t voxel = dense_index(wide.size, at);
        const bool is_alike = (at[0] < wide.size[0] / 2) == (own == "a");
        atlas.writable()[voxel] = 100 + static_cast<float>(own[0]) * (is_alike ? atlas : other).voxels()[voxel];
      });
      save(name + ".nii", atlas);
      save_constant(name + " labels.nii", {wide, PixelType::int64}, id);
    }
  }

  const Grid wide = centered_grid({48, 28, 24}, {1, 1, 1.5}, Mat3::rotation({0.2, 1.2, -0.4}));
  const Words atlases{"a.nii", "b.nii", "c.nii"};
  const Words labels{"a labels.nii", "b labels.nii", "c labels.nii"};
  const Words fuse{"--fuse", "target.nii"};
};

TEST_F(Fusion, TheAtlasThatLooksAlikeOutweighsTheMajority) {
  EXPECT_THAT(ids_of(average(labels + Words{"--vote"})), testing::Each(2));
  const std::vector<std::int64_t> fused = ids_of(average(atlases + labels + fuse));
  std::array<int, 2> won_by_a{};
  for_each_voxel(wide.size, [&](const Voxel& at) {
    won_by_a[at[0] / (wide.size[0] / 2)] += fused[dense_index(wide.size, at)] == huge_id ? 1 : 0;
  });
  EXPECT_GT(won_by_a[0], 0.8 * wide.voxels() / 2);
  EXPECT_LT(won_by_a[1], 0.02 * wide.voxels() / 2);
  EXPECT_EQ(ids_of(average(atlases + labels + fuse + Words{"--max-memory", "2M"})), fused);
  EXPECT_THAT(ids_of(average(atlases + labels + fuse + Words{"--weights", "0,1,1"})), testing::Each(2));
}

TEST_F(Fusion, Refusals) {
  const Words start = Words{"average", "-o", "out.nii"} + fuse;
  save("blank.nii", Volume(wide));
  EXPECT_TRUE(refuses(start + labels, 2, {"as many label maps"}));
  EXPECT_TRUE(refuses(start + atlases + labels + Words{"--sum"}, 2, {"--sum"}));
  EXPECT_TRUE(refuses(start + labels + atlases, 3, {"a labels.nii", "blank"}));
  save_image("halves.nii", {wide, PixelType::uint8}, [](const Voxel& at) { return std::int64_t{at[0] / 24}; });
  EXPECT_TRUE(refuses(start + Words{"halves.nii", "a labels.nii"}, 3, {"halves.nii", "looks like a label map"}));
  EXPECT_TRUE(refuses(start + Words{"a.nii", "b.nii"}, 3, {"b.nii", "not a label map"}));
  EXPECT_TRUE(refuses(start + Words{"moving.nii", "a labels.nii"}, 3, {"moving.nii", "grid of target.nii"}));
  EXPECT_TRUE(refuses(start + Words{"blank.nii", "a labels.nii"}, 3, {"blank.nii", "blank"}));
  EXPECT_TRUE(refuses(Words{"average", "-o", "a.nii"} + fuse + atlases + labels, 3, {"would overwrite"}));
}

TEST_F(Average, TwoCommandsLabelAScanFromAtlases) {
  const Grid cube = centered_grid({20, 18, 16});
  const auto save_subject = [&](const std::string& name, const Vec3& shift, std::int64_t id) {
    save(name + ".nii", Texture().sample(cube, Affine{.offset = shift}));
    save_image(name + " labels.nii", {cube, PixelType::uint8},
               [&](const Voxel& at) { return norm(cube.index_to_world()(to_point(at)) + shift) < 4 ? id : 0; });
  };
  save_subject("target", {}, 5);
  save_subject("a", {1, 0, 0}, 5);
  save_subject("b", {1, 1, 0}, 5);
  save("atlases.csv",
       "name,fixed,moving,moving_labels\na,target.nii,a.nii,a labels.nii\nb,target.nii,b.nii,b labels.nii\n");
  printed({"batch", "atlases.csv", "-o", "out", "--preset", "motion", "--warped", "--warped-labels"});
  const Image fused = average({"out/a/warped.nii", "out/b/warped.nii", "out/a/warped_labels.nii.gz",
                               "out/b/warped_labels.nii.gz", "--fuse", "target.nii"});
  EXPECT_EQ(fused.type, PixelType::uint8);
  EXPECT_EQ(ids_of(fused), ids_of(load("target labels.nii")));
}

}  // namespace
}  // namespace voxflow
