// tifffile saves the slices of a volume as channels, unless it is given the axes.

#include <fmt/format.h>
#include <tiffio.h>

#include "cli/apply/chain_fixture.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

class TiffChannels : public Chains {
 protected:
  static constexpr int side = 8;
  static constexpr int planes = 3;

  TiffChannels() {
    put("flat.nii", field_of(Grid{.size = {side, side, 1}}, step));
    put("deep.nii", field_of(Grid{.size = {side, side, planes}}, step));
    put("flat.mat", step);
    put("deep.mat", Affine{.offset = {0, 0, 0.25}});
    put("volume.nii", numbered({.grid = {.size = {side, side, planes}}}));
  }

  /// Values count upwards. With several samples, each has a plane of its own.
  void save_tiff(const std::string& description, int pages, int samples) const {
    TIFF* tiff = TIFFOpen((folder / "in.tif").c_str(), "w");
    for (int page = 0, value = 0; page < pages; ++page) {
      TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, side);
      TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, side);
      TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
      TIFFSetField(tiff, TIFFTAG_SAMPLESPERPIXEL, samples);
      TIFFSetField(tiff, TIFFTAG_PLANARCONFIG, PLANARCONFIG_SEPARATE);
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
      if (page == 0) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
      for (int sample = 0; sample < samples; ++sample) {
        std::vector<std::uint16_t> plane(std::size_t{side} * side);
        for (std::uint16_t& pixel : plane) pixel = value++;
        TIFFWriteEncodedStrip(tiff, sample, plane.data(), 2 * std::ssize(plane));
      }
      TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
  }

  static std::string ome(int slices) {
    return fmt::format(R"(<OME><Image><Pixels DimensionOrder="XYCZT" SizeC="3" SizeZ="{}"/></Image></OME>)", slices);
  }

  void in_each_dialect(const std::function<void()>& check) const {
    for (const auto& [description, samples] : {std::pair<std::string, int>{ome(1), 1},
                                               {"ImageJ=1.11a\nimages=3\nchannels=3\nmode=grayscale", 1},
                                               {R"({"shape": [3, 8, 8]})", planes},
                                               {"", planes}}) {
      SCOPED_TRACE(description);
      save_tiff(description, planes / samples, samples);
      check();
    }
  }

  void expect_refused(const std::string& line) const {
    const auto result = voxflow(words_of(line + " -o out.nii"));
    EXPECT_FALSE(succeeded(result)) << line;
    EXPECT_THAT(result.err, testing::ContainsRegex("in.tif: .*may be slices.*'ZYX'")) << line;
  }

  const Affine step{.offset = {1, 0, 0}};
};

TEST_F(TiffChannels, ThatMayBeSlicesAreRefusedInThreeDimensions) {
  in_each_dialect([&] {
    for (const char* line : {"apply deep.nii in.tif", "apply flat.mat in.tif --reference volume.nii",
                             "apply flat.mat volume.nii --reference in.tif", "apply deep.mat in.tif --reference in.tif",
                             "apply deep.mat in.tif --reference flat.nii", "compose deep.nii --reference in.tif",
                             "average in.tif in.tif", "register in.tif volume.nii"}) {
      expect_refused(line);
    }
  });
}

TEST_F(TiffChannels, AreChannelsInTwoDimensions) {
  in_each_dialect([&] {
    for (const std::string line : {"apply flat.nii in.tif", "apply flat.mat in.tif --reference in.tif"}) {
      ASSERT_TRUE(runs(line + " -o out.nii"));
      const Image image = load("out.nii");
      ASSERT_EQ(image.channels, planes);
      EXPECT_EQ(voxels_of(image, 0, 2)[0], 2 * side * side + 1);
    }
  });
}

TEST_F(TiffChannels, OfAVolumeMayBeTheSlicesOfASeries) {
  for (const int slices : {2, 5}) {
    save_tiff(ome(slices), slices * planes, 1);
    expect_refused("apply deep.nii in.tif");
    put("own.nii", field_of(Grid{.size = {side, side, slices}}, step));
    ASSERT_TRUE(runs("apply own.nii in.tif -o own_out.nii"));
    EXPECT_EQ(voxels_of(load("own_out.nii"), 0, 1)[0], side * side + 1);
  }
}

}  // namespace
}  // namespace voxflow
