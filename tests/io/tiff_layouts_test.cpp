// What the pages of a TIFF mean: their order, their units and their colours.

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>

#include "io/file_test.h"
#include "io/image/frames.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

class TiffLayouts : public FileTest {
 protected:
  using Page = std::vector<std::uint8_t>;
  using Tags = std::function<void(TIFF*)>;

  fs::path save_tiff(const std::string& name, const std::string& description, std::vector<Page> pages,
                     const Tags& tags = {}) const {
    TIFF* tiff = TIFFOpen((folder / name).c_str(), "w");
    for (Page& page : pages) {
      const std::map<int, int> basics{{TIFFTAG_IMAGEWIDTH, width},
                                      {TIFFTAG_IMAGELENGTH, height},
                                      {TIFFTAG_BITSPERSAMPLE, 8},
                                      {TIFFTAG_SAMPLESPERPIXEL, samples},
                                      {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                      {TIFFTAG_PHOTOMETRIC, samples == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK}};
      for (const auto& [tag, value] : basics) TIFFSetField(tiff, tag, value);
      TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 1.0);
      TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 0.5);
      if (&page == pages.data()) TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, description.c_str());
      if (tags) tags(tiff);
      TIFFWriteEncodedStrip(tiff, 0, page.data(), std::ssize(page));
      TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    return folder / name;
  }

  /// The pages of an array with those axes, slowest first. Its values count upwards along X, Y, Z, T and C.
  std::vector<Page> pages_along(const std::string& axes) const {
    Page values{0};
    for (const char axis : axes) {
      int stride = 1;
      for (const char faster : std::string_view("XYZTC").substr(0, std::string_view("XYZTC").find(axis)))
        stride *= extents.at(faster);
      Page longer;
      for (const int value : values) {
        for (int index = 0; index < extents.at(axis); ++index) longer.push_back(value + index * stride);
      }
      values = longer;
    }
    std::vector<Page> pages;
    const int size = width * height * samples;
    for (auto at = values.begin(); at != values.end(); at += size) pages.emplace_back(at, at + size);
    return pages;
  }

  Image image_at(const fs::path& path) { return read_image(path, {}, warn); }

  void expect_counts_upwards(const fs::path& path) {
    const Image image = image_at(path);
    ASSERT_EQ(image.grid.size, (Size3{extents['X'], extents['Y'], extents['Z']}));
    ASSERT_EQ(image.frames, extents['T']);
    ASSERT_EQ(image.channels, extents['C']);
    const std::size_t voxels = image.grid.voxels();
    for (int at = 0; at < image.frames * image.channels; ++at)
      EXPECT_EQ(voxels_of(image, at % image.frames, at / image.frames), ramp<float>(voxels, at * voxels));
  }

  std::string ome_image(const std::string& attributes, const std::string& content = "") const {
    return fmt::format(R"(<Image><Pixels SizeZ="{}" SizeT="{}" SizeC="{}" {}>{}</Pixels></Image>)", extents.at('Z'),
                       extents.at('T'), extents.at('C'), attributes, content);
  }

  static std::string ome(const std::string& content, const std::string& uuid = "own") {
    return fmt::format(R"(<?xml version="1.0"?><OME UUID="{}">{}</OME>)", uuid, content);
  }

  std::string shaped(const std::string& axes) const {
    std::vector<int> shape;
    for (const char axis : axes) shape.push_back(extents.at(axis));
    return fmt::format(R"({{"shape":[{}], "gain": NaN, "axes": "{}"}})", fmt::join(shape, ","), axes);
  }

  /// A file for each plane, named in an order that is not the stack's.
  void save_ome_set(bool with_companion) {
    const std::vector<Page> pages = pages_along("TZYX");
    std::string planes;
    for (int at = 0; at < std::ssize(pages); ++at) {
      planes += fmt::format(R"(<TiffData FirstT="{}" FirstZ="{}"><UUID FileName="{}.tif">id{}</UUID></TiffData>)",
                            at / extents['Z'], at % extents['Z'], 9 - at, at);
    }
    const std::string image = ome_image(R"(DimensionOrder="XYTZC" PhysicalSizeZ="1000")", planes);
    save("set.companion.ome", ome(image));
    const std::string content = with_companion ? R"(<BinaryOnly MetadataFile="set.companion.ome"/>)" : image;
    for (int at = 0; at < std::ssize(pages); ++at)
      save_tiff(fmt::format("{}.tif", 9 - at), ome(content, fmt::format("id{}", at)), {pages[at]});
  }

  std::optional<double> time_step_with(const std::string& description) {
    const fs::path file = save_tiff("a.tif", description, pages_along("TZYX"));
    return open_frames({file}, {}, folder.path(), warn).time_step;
  }

  int width = 3;
  int height = 2;
  int samples = 1;
  std::map<char, int> extents{{'X', 3}, {'Y', 2}, {'Z', 4}, {'T', 2}, {'C', 1}};
};

TEST_F(TiffLayouts, OmeAndImageJInEveryOrder) {
  for (extents['C'] = 1; extents['C'] <= 3; extents['C'] += 2) {
    std::string order = "CTZ";
    do {
      SCOPED_TRACE(order);
      const std::vector<Page> pages = pages_along(std::string(order.rbegin(), order.rend()) + "YX");
      expect_counts_upwards(save_tiff("a.tif", ome(ome_image("DimensionOrder='XY" + order + "'")), pages));
      const std::string imagej =
          fmt::format("ImageJ=1\nslices=4\nframes=2\nchannels={}\norder={}", extents['C'], order);
      expect_counts_upwards(save_tiff("a.tif", imagej, pages));
    } while (std::ranges::next_permutation(order).found);
  }
}

TEST_F(TiffLayouts, TifffileInEveryOrder) {
  extents['C'] = 2;
  std::string axes = "CTXYZ";
  do {
    SCOPED_TRACE(axes);
    height = extents[axes[3]];
    width = extents[axes[4]];
    expect_counts_upwards(save_tiff("a.tif", shaped(axes), pages_along(axes)));
  } while (std::ranges::next_permutation(axes).found);
}

TEST_F(TiffLayouts, FramesOfOneSliceAreNoVolume) {
  extents['Z'] = 1;
  expect_counts_upwards(save_tiff("a.tif", shaped("TYX"), pages_along("TYX")));
}

TEST_F(TiffLayouts, FramesThatWereSavedOneByOneAreNoVolume) {
  extents['Z'] = 1;
  const std::string frame = R"({"shape": [1, 2, 3], "axes": "TYX"})";
  const std::vector<Page> pages = pages_along("TYX");
  expect_counts_upwards(save_tiff("1.tif", frame, pages));
  expect_counts_upwards(save_tiff("1.tif", replaced(frame, "[", "[2, "), pages));
  for (const int at : {0, 1}) save_tiff(fmt::format("{}.tif", at), frame, {pages[at]});
  expect_counts_upwards(folder.path());
  save_tiff("1.tif", replaced(frame, "TYX", "ZYX"), {pages[1]});
  EXPECT_THAT(refusal(folder.path()), HasSubstr("a slice or a frame"));
}

TEST_F(TiffLayouts, ChannelsThatMayBeSlicesNeedConfirming) {
  extents = {{'X', 3}, {'Y', 2}, {'Z', 1}, {'T', 1}, {'C', 4}};
  const auto saved = [&](const std::string& description) {
    return save_tiff("a.tif", description, pages_along("CYX"));
  };
  for (const std::string& description :
       {ome(ome_image("", "<Channel ID='0'/>")), std::string("ImageJ=1\nchannels=4\nmode=grayscale")})
    EXPECT_THAT(error_of([&] { image_at(saved(description)); }), HasSubstr("4 channels, which may be slices"));
  expect_counts_upwards(saved(ome(ome_image("", "<Channel ID='0' Name='DAPI'/>"))));
  expect_counts_upwards(saved("ImageJ=1\nchannels=4\nmode=composite"));
  expect_counts_upwards(saved(shaped("CYX")));
}

TEST_F(TiffLayouts, TheAxesMayFollowAUsersOwnDescription) {
  // libtiff writes no tag twice, so the next one is renumbered.
  const std::string file = content_of(save_tiff("a.tif", "mouse 7", pages_along("ZTYX"), [&](TIFF* tiff) {
    TIFFSetField(tiff, TIFFTAG_MAKE, shaped("ZTYX").c_str());
  }));
  expect_counts_upwards(save("a.tif", replaced(file, bytes_of<std::uint16_t>({TIFFTAG_MAKE, TIFF_ASCII}),
                                               bytes_of<std::uint16_t>({TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII}))));
}

TEST_F(TiffLayouts, AColourStackKeepsItsSlices) {
  samples = extents['C'] = 3;
  extents['T'] = 1;
  for (const std::string& description : {std::string(R"({"shape": [4, 2, 3, 3]})"), shaped("ZYXC"), ome(ome_image("")),
                                         std::string("ImageJ=1\nimages=4\nslices=4\nchannels=3")}) {
    SCOPED_TRACE(description);
    expect_counts_upwards(save_tiff("a.tif", description, pages_along("ZYXC")));
  }
}

TEST_F(TiffLayouts, ThatAreUnknownAreRefused) {
  const auto refusal_with = [&](const std::string& description) {
    return refusal(save_tiff("a.tif", description, pages_along("TZYX")));
  };
  EXPECT_THAT(refusal_with(R"({"shape": [2, 2, 2, 2, 3]})"), HasSubstr("which axes"));
  EXPECT_THAT(refusal_with(R"({"shape": [8, 2, 3], "axes": "AYX"})"), HasSubstr("AYX"));
  EXPECT_THAT(refusal_with(R"({"shape": [8, 2, 3], "ax)"), HasSubstr("damaged"));
  EXPECT_THAT(refusal_with("ImageJ=1\nimages=8\nslices=2\nframes=2"), HasSubstr("8 images"));
  EXPECT_THAT(refusal_with(ome(ome_image(""))), HasSubstr("DimensionOrder"));
  const std::string image = ome_image("DimensionOrder='XYZTC'");
  EXPECT_THAT(refusal_with(ome(image + image)), HasSubstr("2 OME images"));
  EXPECT_THAT(refusal_with(ome(replaced(image, "</Pixels>", "<TiffData PlaneCount='7'/></Pixels>"))),
              HasSubstr("7 of its 8 planes"));
  EXPECT_THAT(refusal_with(ome(replaced(image, "</Image>", "<AnnotationRef ID='m'/></Image>") +
                               "<StructuredAnnotations><XMLAnnotation ID='m'><Value><Modulo>"
                               "<ModuloAlongZ Type='angle' Start='0' End='1'/>"
                               "</Modulo></Value></XMLAnnotation></StructuredAnnotations>")),
              HasSubstr("angle"));
}

TEST_F(TiffLayouts, OmePlanesLieWhereTiffDataSays) {
  std::vector<Page> pages = pages_along("TZYX");
  std::ranges::rotate(pages, pages.begin() + 5);
  const std::string planes =
      "<TiffData IFD='0' FirstT='1' FirstZ='1' PlaneCount='3'/><TiffData IFD='3' PlaneCount='5'/>";
  expect_counts_upwards(save_tiff("a.tif", ome(ome_image("DimensionOrder='XYZTC'", planes)), pages));
}

TEST_F(TiffLayouts, AnOmeSetIsReadFromItsFolder) {
  for (const bool with_companion : {false, true}) {
    save_ome_set(with_companion);
    expect_counts_upwards(folder.path());
    EXPECT_THAT(refusal(folder / "9.tif"), HasSubstr("name a folder"));
  }
  fs::remove(folder / "2.tif");
  EXPECT_THAT(refusal(folder.path()), HasSubstr("7 of the 8 planes"));
  for (const char* name : {"3.tif", "4.tif", "5.tif", "6.tif", "8.tif"}) fs::remove(folder / name);
  const Volume every_second = read(folder.path());
  EXPECT_EQ(every_second.grid.spacing[2], 2);
  EXPECT_THAT(voxels_of(every_second), ElementsAre(0, 1, 2, 3, 4, 5, 12, 13, 14, 15, 16, 17));
}

TEST_F(TiffLayouts, AHyperstackThatWasSplitKeepsItsFrames) {
  for (int number = 0; const Page& page : pages_along("TZYX"))
    save_tiff(fmt::format("{}.tif", number++), "ImageJ=1\nimages=8\nslices=4\nframes=2", {page});
  expect_counts_upwards(folder.path());
  fs::remove(folder / "7.tif");
  EXPECT_THAT(refusal(folder.path()), HasSubstr("there are 7 files"));
}

TEST_F(TiffLayouts, TimeStepsAreInSeconds) {
  const std::string imagej = "ImageJ=1\nslices=4\nframes=2\n";
  EXPECT_EQ(time_step_with(imagej + "finterval=30\nfps=7"), 30);
  EXPECT_EQ(time_step_with(imagej + "finterval=2\ntunit=min"), 120);
  EXPECT_EQ(time_step_with(imagej + "finterval=500000\ntunit=\\u00B5s"), 0.5);
  EXPECT_EQ(time_step_with(imagej + "fps=4"), 0.25);
  EXPECT_EQ(time_step_with(imagej), std::nullopt);
  const auto ome_step = [&](const std::string& attributes, const std::string& planes = "") {
    return time_step_with(ome(ome_image("DimensionOrder='XYZTC' " + attributes, planes)));
  };
  EXPECT_EQ(ome_step("TimeIncrement='3'"), 3);
  EXPECT_EQ(ome_step("TimeIncrement='250' TimeIncrementUnit='ms'"), 0.25);
  EXPECT_EQ(
      ome_step("", "<Plane TheT='1' DeltaT='1' DeltaTUnit='min'/><Plane TheZ='1' DeltaT='21'/><Plane DeltaT='20'/>"),
      40);
  EXPECT_EQ(ome_step("", "<Plane DeltaT='1' DeltaTUnit='month'/><Plane TheT='1' DeltaT='2'/>"), std::nullopt);
  EXPECT_THAT(warnings, testing::Contains(HasSubstr("\"month\" is no known unit")));
}

TEST_F(TiffLayouts, UnitsMayBeEscaped) {
  const auto spacing_with = [&](const std::string& description) {
    return image_at(save_tiff("a.tif", description, pages_along("TZYX"))).grid.spacing[2];
  };
  const std::map<std::string, double> in_xml{{"&#181;m", 1e-3}, {"&#xB5;m", 1e-3}, {"&#956;m", 1e-3}, {"&#197;", 1e-7}};
  for (const auto& [unit, millimetres] : in_xml) {
    const std::string attributes = "DimensionOrder = 'XYZTC'\nPhysicalSizeZ='2' PhysicalSizeZUnit='" + unit + "'";
    EXPECT_DOUBLE_EQ(spacing_with(ome(ome_image(attributes))), 2 * millimetres) << unit;
  }
  const std::map<std::string, double> in_imagej{
      {"\\u03BCm", 1e-3}, {"\xb5m", 1e-3}, {"\\u00C5", 1e-7}, {"\\u212B", 1e-7}};
  for (const auto& [unit, millimetres] : in_imagej)
    EXPECT_DOUBLE_EQ(spacing_with("ImageJ=1\nimages=8\nspacing=2\nunit=" + unit), 2 * millimetres) << unit;
}

TEST_F(TiffLayouts, RowsAndColumnsFollowTheOrientation) {
  const std::vector<std::vector<float>> shown{{0, 1, 2, 3, 4, 5}, {2, 1, 0, 5, 4, 3}, {5, 4, 3, 2, 1, 0},
                                              {3, 4, 5, 0, 1, 2}, {0, 3, 1, 4, 2, 5}, {3, 0, 4, 1, 5, 2},
                                              {5, 2, 4, 1, 3, 0}, {2, 5, 1, 4, 0, 3}};
  for (int code = 1; code <= 8; ++code) {
    const Volume volume = read(save_tiff("a.tif", "ImageJ=1\nunit=mm", pages_along("YX"),
                                         [=](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_ORIENTATION, code); }));
    EXPECT_EQ(voxels_of(volume), shown[code - 1]) << code;
    EXPECT_EQ(volume.grid.size[0], code > 4 ? 2 : 3);
    EXPECT_EQ(volume.grid.spacing[0], code > 4 ? 2 : 1);
  }
}

TEST_F(TiffLayouts, YCbCrComesAsRgb) {
  width = height = 16;
  samples = 3;
  const Page orange{200, 100, 30};
  const Page in_ycbcr{122, 76, 184};
  for (const auto& [compression, subsampling] :
       {std::pair{COMPRESSION_JPEG, 1}, {COMPRESSION_JPEG, 2}, {COMPRESSION_NONE, 1}}) {
    const bool is_jpeg = compression == COMPRESSION_JPEG;
    Page page;
    for (int pixel = 0; pixel < width * height; ++pixel)
      std::ranges::copy(is_jpeg ? orange : in_ycbcr, std::back_inserter(page));
    const Image image =
        image_at(save_tiff("a.tif", "", {page}, [&, code = compression, step = subsampling](TIFF* tiff) {
          TIFFSetField(tiff, TIFFTAG_COMPRESSION, code);
          TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_YCBCR);
          TIFFSetField(tiff, TIFFTAG_YCBCRSUBSAMPLING, step, step);
          if (is_jpeg) TIFFSetField(tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        }));
    for (int channel = 0; channel < samples; ++channel)
      EXPECT_THAT(voxels_of(image, 0, channel), testing::Each(testing::FloatNear(orange[channel], 2)));
  }
}

TEST_F(TiffLayouts, OtherColoursDoNotPassForRgb) {
  const auto refusal_of = [&](int photometric) {
    return refusal(save_tiff("a.tif", "", {Page(std::size_t{6} * samples)},
                             [=](TIFF* tiff) { TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, photometric); }));
  };
  samples = 3;
  EXPECT_THAT(refusal_of(PHOTOMETRIC_CIELAB), HasSubstr("Lab"));
  samples = 4;
  EXPECT_THAT(refusal_of(PHOTOMETRIC_SEPARATED), HasSubstr("CMYK"));
}

}  // namespace
}  // namespace voxflow
