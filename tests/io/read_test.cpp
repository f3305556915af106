// NIfTI, MetaImage and NRRD files as other programs, people and accidents leave them.

#include <nifti1.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "core/stopwatch.h"
#include "io/file_test.h"
#include "io/image/frames.h"
#include "io/image/nifti/nifti2_header.h"
#include "io/image/padding.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

/// Where the files below lie, unless a test changes them.
constexpr Grid usual_grid{.size = {4, 3, 2},
                          .spacing = {1, 2, 3},
                          .origin = {-10, -20, 30},
                          .direction = {{Vec3(-1, 0, 0), Vec3(0, -1, 0), Vec3(0, 0, 1)}}};
constexpr std::size_t usual_count = 24;

template <typename Header = nifti_1_header>
struct Nifti : Header {
  Nifti() : Header{} {
    this->sizeof_hdr = sizeof(Header);
    this->vox_offset = sizeof(Header) + 4;
    std::strcpy(this->magic, sizeof(Header) == sizeof(nifti_1_header) ? "n+1" : "n+2");
    shape({4, 3, 2});
    this->datatype = DT_FLOAT32;
    this->sform_code = this->qform_code = NIFTI_XFORM_SCANNER_ANAT;
    this->pixdim[1] = this->srow_x[0] = 1;
    this->pixdim[2] = this->srow_y[1] = 2;
    this->pixdim[3] = this->srow_z[2] = 3;
    this->qoffset_x = this->srow_x[3] = 10;
    this->qoffset_y = this->srow_y[3] = 20;
    this->qoffset_z = this->srow_z[3] = 30;
  }

  void shape(std::initializer_list<int> sizes) {
    this->dim[0] = sizes.size();
    std::copy(sizes.begin(), sizes.end(), this->dim + 1);
  }

  std::string with(const std::string& voxels = bytes_of(ramp(usual_count))) const {
    return std::string(reinterpret_cast<const char*>(this), sizeof(Header)) + std::string(4, '\0') + voxels;
  }
};

std::string metaimage(const std::string& more = "", const std::string& voxels = bytes_of(ramp(usual_count))) {
  return "ObjectType = Image\nNDims = 3\nDimSize = 4 3 2\nElementSpacing = 1 2 3\nOffset = -10 -20 30\n"
         "TransformMatrix = -1 0 0 0 -1 0 0 0 1\nElementType = MET_FLOAT\n" +
         more + "ElementDataFile = LOCAL\n" + voxels;
}

std::string nrrd(const std::string& more = "", const std::string& voxels = bytes_of(ramp(usual_count))) {
  return "NRRD0004\ntype: float\ndimension: 3\nsizes: 4 3 2\nspace: right-anterior-superior\n"
         "space directions: (1,0,0) (0,2,0) (0,0,3)\nspace origin: (10,20,30)\nendian: little\nencoding: raw\n" +
         more + "\n" + voxels;
}

std::string big_endian_ramp() {
  std::string bytes = bytes_of(ramp(usual_count));
  for (auto at = bytes.begin(); at != bytes.end(); at += 4) std::reverse(at, at + 4);
  return bytes;
}

class Read : public FileTest {
 protected:
  std::string gzip(const std::string& plain) const {
    gzFile file = gzopen((folder / "packed").c_str(), "wb");
    gzwrite(file, plain.data(), plain.size());
    gzclose(file);
    return content_of(folder / "packed");
  }

  void expect_usual(const fs::path& path, const std::string& warning = "") {
    SCOPED_TRACE(path);
    const Volume volume = read(path);
    expect_same_grid(volume.grid, usual_grid);
    EXPECT_EQ(voxels_of(volume), ramp(usual_count));
    if (warning.empty()) {
      EXPECT_THAT(warnings, IsEmpty());
    } else {
      EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr(path.string()), HasSubstr(warning))));
    }
  }

  Nifti<> nifti;
};

TEST_F(Read, AnyLetterCaseSpacesAndAccents) {
  expect_usual(save("Müller 01/肺 scan.NII", nifti.with()));
  expect_usual(save("a.Nii.GZ", gzip(nifti.with())));
  expect_usual(save("é 100%.MHA", metaimage()));
  expect_usual(save("ü b.NRRD", nrrd()));
}

TEST_F(Read, SaysWhyAPathIsNoImage) {
  EXPECT_THAT(refusal(folder / "absent.nii"), HasSubstr("No such file"));
  EXPECT_THAT(refusal(folder.path()), HasSubstr("neither DICOM files nor TIFF"));
  EXPECT_THAT(refusal(save("empty.mha", "")), HasSubstr("is empty"));
  EXPECT_THAT(refusal(save("a.gif", "picture")), HasSubstr("is not NIfTI"));
  const std::string page = "<html>" + std::string(1000, ' ');
  EXPECT_THAT(refusal(save("a.nii", page)), HasSubstr("NIfTI header"));
  EXPECT_THAT(refusal(save("a.mha", page)), HasSubstr("not MetaImage"));
  EXPECT_THAT(refusal(save("a.nrrd", page)), HasSubstr("NRRD header"));
  mkfifo((folder / "pipe.nii").c_str(), 0600);
  EXPECT_THAT(refusal(folder / "pipe.nii"), HasSubstr("not a regular file"));
}

TEST_F(Read, RefusesAFileCutAnywhere) {
  const std::string packed = gzip(bytes_of(ramp(usual_count)));
  for (const fs::path& file : {save("a.nii", nifti.with()), save("b.nii.gz", gzip(nifti.with())),
                               save("a.mha", metaimage()), save("b.mha", metaimage("CompressedData = True\n", packed)),
                               save("a.nrrd", nrrd()), save("b.nrrd", replaced(nrrd("", packed), "raw", "gzip"))}) {
    expect_usual(file);
    const std::string whole = content_of(file);
    EXPECT_THAT(refusal(save("cut" + file.filename().string(), whole.substr(0, whole.size() - 1))),
                HasSubstr("truncated"));
    expect_no_silent_truncation(file, file);
  }
}

TEST_F(Read, VerifiesCompressedData) {
  std::string packed = gzip(nifti.with());
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(refusal(save("checksum.nii.gz", packed)), HasSubstr("damaged"));
  EXPECT_THAT(refusal(save("short.nii.gz", gzip(nifti.with("1234")))), HasSubstr("truncated"));
}

// Its frames are handed out while the rest is still being unpacked.
TEST_F(Read, VerifiesACompressedSeriesByItsLastFrame) {
  constexpr int frames = 12;
  nifti.shape({64, 64, 32, frames});
  const std::vector<float> voxels = ramp(std::size_t{64} * 64 * 32 * frames);
  const std::string plain = nifti.with(bytes_of(voxels));
  const auto read_frames = [&](const std::string& name, const std::string& packed) {
    const FrameSeries series = open_frames({save(name, packed)}, {}, folder.path(), warn);
    series.read_ahead();
    std::vector<float> found;
    for (const FrameSource& frame : series.frames)
      std::ranges::copy(voxels_of(frame.read()), std::back_inserter(found));
    EXPECT_EQ(found, voxels) << name;
  };
  std::string packed = gzip(plain);
  read_frames("whole.nii.gz", packed);
  EXPECT_THAT(warnings, IsEmpty());
  read_frames("long.nii.gz", packed + gzip(std::string(5000, 'x')));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("5000 bytes follow")));
  EXPECT_THAT(error_of([&] { read_frames("short.nii.gz", gzip(plain.substr(0, plain.size() / 2))); }),
              AllOf(HasSubstr("short.nii.gz"), HasSubstr("truncated")));
  // The bad checksum comes long after the last voxel.
  packed += gzip(std::string(1'000'000, 'x'));
  packed[packed.size() - 6] ^= 1;
  EXPECT_THAT(error_of([&] { read_frames("checksum.nii.gz", packed); }), HasSubstr("damaged"));
}

TEST_F(Read, CompressionGoesByContent) {
  const std::string plain = nifti.with();
  expect_usual(save("packed.nii", gzip(plain)));
  expect_usual(save("plain.nii.gz", plain));
  expect_usual(save("members.nii.gz", gzip(plain.substr(0, 100)) + gzip(plain.substr(100))));
}

TEST_F(Read, WarnsOfFarMoreDataThanTheHeaderDescribes) {
  expect_usual(save("a.mha", metaimage() + "\n"));
  expect_usual(save("a.mha", metaimage() + std::string(5000, 'x')), "5000 bytes follow");
}

TEST_F(Read, IgnoresATwinFile) {
  save("twin.nii", nifti.with(bytes_of(ramp(usual_count, 100.0F))));
  expect_usual(save("twin.nii.gz", gzip(nifti.with())));
}

TEST_F(Read, KeepsNanAndInfinity) {
  std::vector<float> values = ramp(usual_count);
  values[1] = NAN;
  values[2] = -INFINITY;
  const std::string voxels = bytes_of(values);
  for (const fs::path& file :
       {save("a.nii", nifti.with(voxels)), save("a.mha", metaimage("", voxels)), save("a.nrrd", nrrd("", voxels))}) {
    EXPECT_EQ(bytes_of(voxels_of(read(file))), voxels) << file;
  }
}

TEST_F(Read, UnitsScaleSpacingAndOrigin) {
  const auto expect_scaled = [&](const fs::path& file, double factor) {
    expect_same_grid(read(file).grid,
                     {usual_grid.size, factor * usual_grid.spacing, factor * usual_grid.origin, usual_grid.direction});
    EXPECT_THAT(warnings, IsEmpty());
  };
  nifti.xyzt_units = NIFTI_UNITS_METER | NIFTI_UNITS_SEC;
  expect_scaled(save("m.nii", nifti.with()), 1e3);
  nifti.xyzt_units = NIFTI_UNITS_MICRON;
  expect_scaled(save("um.nii", nifti.with()), 1e-3);
  expect_scaled(save("cm.mha", metaimage("DistanceUnits = cm\n")), 10);
  expect_scaled(save("um.nrrd", nrrd("space units: \"microns\" \"µm\" \"um\"\n")), 1e-3);
  EXPECT_THAT(refusal(save("s.nrrd", nrrd("space units: \"s\" \"s\" \"s\"\n"))), HasSubstr("not a known length"));
}

TEST_F(Read, TheSformWinsWithAWarning) {
  nifti.qoffset_x += 40;
  expect_usual(save("a.nii", nifti.with()), "qform disagree by up to 40 mm; the sform is used");
  nifti.sform_code = NIFTI_XFORM_ALIGNED_ANAT;
  expect_usual(save("a.nii", nifti.with()), "the sform is used");
  nifti.qform_code = 0;
  expect_usual(save("a.nii", nifti.with()));
}

TEST_F(Read, TheQformServesWithoutAnSform) {
  nifti.srow_x[0] = nifti.srow_y[1] = nifti.srow_z[2] = 0;
  expect_usual(save("a.nii", nifti.with()), "the qform is used");
  nifti.sform_code = 0;
  expect_usual(save("a.nii", nifti.with()));
  nifti.quatern_d = 1;
  nifti.pixdim[0] = -1;
  expect_same_grid(read(save("a.nii", nifti.with())).grid,
                   {usual_grid.size, usual_grid.spacing, usual_grid.origin, Mat3::diagonal({1, 1, -1})});
}

TEST_F(Read, NeitherFormMeansItksDefaultAndAWarning) {
  nifti.sform_code = nifti.qform_code = 0;
  expect_same_grid(read(save("a.nii", nifti.with())).grid, {usual_grid.size, usual_grid.spacing});
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("neither an sform nor a qform")));
}

TEST_F(Read, BadPixdimDoesNotOverrideTheForms) {
  nifti.pixdim[2] = -2;
  expect_usual(save("a.nii", nifti.with()));
  nifti.qform_code = 0;
  for (const float wrong : {0.0F, 5.0F, NAN}) {
    nifti.pixdim[3] = wrong;
    expect_usual(save("a.nii", nifti.with()), "pixdim");
  }
}

TEST_F(Read, StraightensRoundingAndResamplesShear) {
  nifti.qform_code = 0;
  nifti.srow_y[2] = 3 * 2e-4;
  const Grid grid = read(save("a.nii", nifti.with())).grid;
  expect_same_grid(grid, usual_grid, 2e-4);
  EXPECT_NEAR(dot(grid.direction.column(1), grid.direction.column(2)), 0, 1e-14);
  nifti.srow_y[2] = 3;
  read(save("a.nii", nifti.with()));
  EXPECT_THAT(warnings, testing::Contains(HasSubstr("sheared by 45 degrees")));
  nifti.srow_y[2] = 30;
  EXPECT_THAT(refusal(save("a.nii", nifti.with())), HasSubstr("hardly span a volume"));
}

TEST_F(Read, RefusesImpossibleGeometry) {
  EXPECT_THAT(refusal(save("a.mha", replaced(metaimage(), "1 2 3", "1 0 3"))), HasSubstr("spacing along axis 2"));
  nifti.srow_x[3] = NAN;
  EXPECT_THAT(refusal(save("a.nii", nifti.with())), HasSubstr("origin"));
}

TEST_F(Read, SlopeAndIntercept) {
  nifti.datatype = DT_UINT16;
  nifti.scl_inter = -1024;
  const auto second_voxel = [&](float slope) {
    nifti.scl_slope = slope;
    return read(save("a.nii", nifti.with(bytes_of(ramp<std::uint16_t>(usual_count))))).voxels()[1];
  };
  EXPECT_EQ(second_voxel(0.5), -1023.5);
  EXPECT_EQ(second_voxel(0), 1);
  EXPECT_EQ(second_voxel(NAN), 1);
}

TEST_F(Read, OneFrameOfFourDimensionsKeepsItsDirection) {
  nifti.shape({4, 3, 2, 1});
  expect_usual(save("a.nii", nifti.with()));
  expect_usual(
      save("a.nrrd", replaced(replaced(nrrd(), "3\nsizes: 4 3 2", "4\nsizes: 4 3 2 1"), "(0,0,3)", "(0,0,3) none")));
  expect_usual(save("a.mha",
                    "NDims = 4\nDimSize = 4 3 2 1\nElementSpacing = 1 2 3 1\nOffset = -10 -20 30 0\n"
                    "TransformMatrix = -1 0 0 0 0 -1 0 0 0 0 1 0 0 0 0 1\nElementType = MET_FLOAT\n"
                    "ElementDataFile = LOCAL\n" +
                        bytes_of(ramp(usual_count))));
}

TEST_F(Read, RefusesSeriesVectorsAndComplexNumbersButNotColours) {
  const std::string triple = bytes_of(ramp(3 * usual_count));
  EXPECT_THAT(refusal(save("a.mha", metaimage("ElementNumberOfChannels = 3\n", triple))), HasSubstr("3 components"));
  nifti.shape({4, 3, 2, 3});
  EXPECT_THAT(refusal(save("a.nii", nifti.with(triple))), HasSubstr("series of 3"));
  nifti.shape({4, 3, 2});
  nifti.datatype = DT_RGB24;
  const Volume brightness = read(save("a.nii", nifti.with(bytes_of(ramp<std::uint8_t>(3 * usual_count)))));
  EXPECT_FLOAT_EQ(brightness.voxels()[1], 0.299 * 3 + 0.587 * 4 + 0.114 * 5);
  nifti.datatype = DT_COMPLEX64;
  EXPECT_THAT(refusal(save("a.nii", nifti.with(triple))), HasSubstr("complex"));
}

TEST_F(Read, TwoDimensionsAreOneSlice) {
  const std::string voxels = bytes_of(ramp(12));
  const Grid expected{.size = {4, 3, 1}, .spacing = {1, 2, 1}};
  expect_same_grid(
      read(save("a.mha",
                "NDims = 2\nDimSize = 4 3\nElementSpacing = 1 2\nElementType = MET_FLOAT\nElementDataFile = LOCAL\n" +
                    voxels))
          .grid,
      expected);
  expect_same_grid(
      read(save("a.nrrd",
                "NRRD0004\ntype: float\ndimension: 2\nsizes: 4 3\nspacings: 1 2\nendian: little\nencoding: raw\n\n" +
                    voxels))
          .grid,
      expected);
  nifti.shape({4, 3});
  nifti.pixdim[3] = nifti.srow_z[2] = 0;
  expect_same_grid(read(save("a.nii", nifti.with(voxels))).grid,
                   {expected.size, expected.spacing, usual_grid.origin, usual_grid.direction});
}

TEST_F(Read, NiftiTwo) { expect_usual(save("a.nii.gz", gzip(Nifti<Nifti2Header>().with()))); }

TEST_F(Read, BigEndianFiles) {
  const auto reverse = [](auto& field) { std::ranges::reverse(std::as_writable_bytes(std::span(&field, 1))); };
  nifti.qform_code = 0;
  reverse(nifti.sizeof_hdr);
  reverse(nifti.datatype);
  reverse(nifti.sform_code);
  reverse(nifti.vox_offset);
  std::ranges::for_each(nifti.dim, reverse);
  for (float* row : {nifti.pixdim, nifti.srow_x, nifti.srow_y, nifti.srow_z}) std::for_each(row, row + 4, reverse);
  expect_usual(save("a.nii", nifti.with(big_endian_ramp())));
  expect_usual(save("a.mha", metaimage("ElementByteOrderMSB = True\n", big_endian_ramp())));
  expect_usual(save("a.nrrd", replaced(nrrd("", big_endian_ramp()), "little", "big")));
}

TEST_F(Read, DetachedHeaders) {
  const std::string voxels = bytes_of(ramp(usual_count));
  save("a b.raw", "skip" + voxels);
  expect_usual(save("a.mhd", replaced(metaimage("HeaderSize = 4\n", ""), "LOCAL", "a b.raw")));
  expect_usual(save("a.mhd", replaced(metaimage("HeaderSize = -1\n", ""), "LOCAL", "a b.raw")));
  save("data/é", voxels);
  expect_usual(save("b.mhd", replaced(metaimage("", ""), "LOCAL", "data\\é")));
  expect_usual(save("a.nhdr", nrrd("data file: a b.raw\nbyte skip: 4\n", "")));
  std::strcpy(nifti.magic, "ni1");
  nifti.vox_offset = 0;
  save("a.hdr", nifti.with(""));
  expect_usual(save("a.img", voxels));
  expect_usual(folder / "a.hdr");
  fs::remove(folder / "a b.raw");
  EXPECT_THAT(refusal(folder / "a.mhd"), HasSubstr("a b.raw"));
  EXPECT_THAT(refusal(folder / "a.nhdr"), HasSubstr("a b.raw"));
  nifti.magic[0] = '\0';
  EXPECT_THAT(refusal(save("a.hdr", nifti.with(""))), HasSubstr("Analyze"));
}

TEST_F(Read, HeadersThatPeopleTyped) {
  expect_usual(save(
      "a.mha", "\xEF\xBB\xBF" + replaced(replaced(metaimage(), "LOCAL\n", "LOCAL\r\n"), "Offset =", "\r\nPosition=")));
  std::string numbers;
  for (const int value : ramp<int>(usual_count)) numbers += std::to_string(value) + " ";
  expect_usual(save("a.nrrd", replaced(nrrd("", numbers), "raw", "ascii")));
  EXPECT_THAT(refusal(save("a.mha", replaced(metaimage(), "1 2 3", "1,5 2 3"))), HasSubstr("ElementSpacing"));
  EXPECT_THAT(refusal(save("a.mha", replaced(metaimage(), "NDims = 3", "NDims = -1"))), HasSubstr("dimensions"));
  EXPECT_THAT(refusal(save("a.mha", replaced(metaimage(), "LOCAL", "LIST"))), HasSubstr("list of files"));
}

TEST_F(Read, MetaImageLinesThatItkWouldMisread) {
  const std::string long_text(3000, 'x');
  for (const std::string& line : {"Name = " + long_text, "Comment = " + long_text, "History = " + long_text,
                                  std::string("# a remark"), std::string("Comment =")}) {
    expect_usual(save("a.mha", replaced(metaimage(), "Offset", line + "\nOffset")));
  }
  EXPECT_THAT(refusal(save("a.mha", replaced(metaimage(), "1 2 3", "1 2 3,5"))), HasSubstr("ElementSpacing"));
  EXPECT_THAT(refusal(save("a.mha", replaced(metaimage(), "-20 30", "-20"))), HasSubstr("Offset"));
  EXPECT_THAT(refusal(save("a.mha", replaced(metaimage(), "NDims = 3\n", ""))), HasSubstr("no NDims"));
  EXPECT_THAT(refusal(save("a.mha", replaced(metaimage(), "DimSize = 4 3 2\n", ""))), HasSubstr("no DimSize"));
}

TEST_F(Read, NiftiNumbersThatItkWouldReplace) {
  nifti.sform_code = 0;
  nifti.pixdim[2] = -2;
  expect_usual(save("a.nii", nifti.with()));
  nifti.qoffset_y = NAN;
  EXPECT_THAT(refusal(save("a.nii", nifti.with())), HasSubstr("qform is not finite"));
  nifti.shape({4, 0, 2});
  EXPECT_THAT(refusal(save("a.nii", nifti.with())), HasSubstr("0 voxels"));
  Nifti<Nifti2Header> wide;
  wide.shape({65540, 3, 2});
  EXPECT_THAT(refusal(save("a.nii", wide.with())), AllOf(HasSubstr("NIfTI-2"), HasSubstr("65540")));
}

TEST_F(Read, GivenSpacingIsForFilesThatHaveNone) {
  const ReadOptions given{.spacing = Vec3(4, 5, 6)};
  const fs::path none = save("none.mha", replaced(metaimage(), "ElementSpacing = 1 2 3\n", ""));
  EXPECT_EQ(read(none).grid.spacing, Vec3(1, 1, 1));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("--spacing")));
  EXPECT_EQ(read(none, given).grid.spacing, Vec3(4, 5, 6));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(read(save("ones.mha", replaced(metaimage(), "1 2 3", "1 1 1")), given).grid.spacing, Vec3(4, 5, 6));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("replaces its own spacing")));
  EXPECT_EQ(read(save("own.mha", metaimage()), given).grid.spacing, Vec3(1, 2, 3));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("keeps its own spacing")));
  EXPECT_THROW(read(none, {.spacing = Vec3(1, 0, 1)}), UsageError);
}

TEST_F(Read, RefusesHugeClaimsAtOnceUnderAMemoryCap) {
  for (const int side : {30000, 2000}) {
    nifti.shape({side, side, side});
    const std::string sizes = std::to_string(side) + " " + std::to_string(side) + " " + std::to_string(side);
    const std::array files{save("a.nii", nifti.with()), save("b.nii.gz", gzip(nifti.with())),
                           save("a.mha", replaced(metaimage(), "4 3 2", sizes)),
                           save("a.nrrd", replaced(nrrd(), "4 3 2", sizes)),
                           save("b.nrrd", replaced(replaced(nrrd(), "4 3 2", sizes), "raw", "ascii"))};
    const auto refuse_all = [&] {
#ifndef __SANITIZE_ADDRESS__  // Its shadow memory alone is past any cap.
      const rlimit cap{1 << 30, 1 << 30};
      setrlimit(RLIMIT_AS, &cap);
#endif
      const Stopwatch watch;
      const auto is_refused = [&](const fs::path& file) {
        return refusal(file).find(side == 2000 ? "truncated" : "limit") != std::string::npos;
      };
      std::_Exit(std::ranges::all_of(files, is_refused) && watch.seconds() < 1 ? 0 : 1);
    };
    EXPECT_EXIT(refuse_all(), testing::ExitedWithCode(0), "");
  }
}

TEST_F(Read, FieldsOfNoStatedConventionAreRefusedWithAdvice) {
  const std::string vectors = bytes_of(ramp(3 * usual_count));
  EXPECT_THAT(field_refusal(save("a.nii", nifti.with())), HasSubstr("not a displacement field"));
  nifti.shape({4, 3, 2, 3});
  nifti.intent_code = NIFTI_INTENT_VECTOR;
  EXPECT_THAT(field_refusal(save("a.nii", nifti.with(vectors))), HasSubstr("a.nii --from voxels-xyzc --fixed"));
  nifti.shape({4, 3, 2, 1, 3});
  for (const auto& [intent, name] : {std::pair{0, "intent 0"}, {2006, "--from fsl-absolute"}, {2007, "--withaff"}}) {
    nifti.intent_code = intent;
    EXPECT_THAT(field_refusal(save("a.nii", nifti.with(vectors))), HasSubstr(name));
  }
  nifti.intent_code = NIFTI_INTENT_VECTOR;
  EXPECT_THAT(field_refusal(save("a.nii", nifti.with(bytes_of(std::vector(3 * usual_count, NAN))))), HasSubstr("NaN"));
  std::strcpy(nifti.intent_name, "Mapping");
  EXPECT_THAT(field_refusal(save("a.nii", nifti.with(vectors))), HasSubstr("Mapping"));
  EXPECT_THAT(field_refusal(save("a.mha", replaced(metaimage("ElementNumberOfChannels = 3\n"), "FLOAT", "UCHAR"))),
              HasSubstr("integers"));
}

TEST_F(Read, FieldsThatLookLikeItksAreToldApart) {
  Nifti<Nifti2Header> wide;
  wide.shape({4, 3, 2, 1, 3});
  const auto file = [&] { return save("a.nii", wide.with(bytes_of(std::vector(3 * usual_count, 1.0F)))); };
  const auto first_vector = [&] {
    const Field field = read_field(file(), warn);
    return Vec3(field.plane(0)[0], field.plane(1)[0], field.plane(2)[0]);
  };
  wide.intent_code = NIFTI_INTENT_DISPVECT;
  EXPECT_EQ(first_vector(), Vec3(-1, -1, 1));
  wide.intent_code = NIFTI_INTENT_VECTOR;
  EXPECT_EQ(first_vector(), Vec3(1, 1, 1));
  std::strcpy(wide.intent_name, "NREG_TRANS");
  EXPECT_EQ(first_vector(), Vec3(9, 19, -29));
  wide.intent_p1 = 1;
  EXPECT_EQ(first_vector(), Vec3(-1, -1, 1));
  for (wide.intent_p1 = 2; wide.intent_p1 < 7; ++wide.intent_p1) {
    EXPECT_THAT(field_refusal(file()), HasSubstr("reg_transform"));
  }
}

TEST_F(Read, ANrrdFieldInRasSpaceNeedsAFrameThatSaysLps) {
  const auto file = [&](const std::string& more) {
    const std::string scalars = nrrd(more, bytes_of(std::vector(3 * usual_count, 1.0F)));
    return save("a.nrrd", replaced(replaced(scalars, "3\nsizes: 4", "4\nsizes: 3 4"), "(1,0,0)", "none (1,0,0)"));
  };
  const std::string lps = "measurement frame: (-1,0,0) (0,-1,0) (0,0,1)\n";
  EXPECT_THAT(components_of(read_field(file(lps), warn))[0], testing::Each(1));
  EXPECT_THAT(field_refusal(file("")), HasSubstr("--from ras"));
  EXPECT_THAT(field_refusal(file("measurement frame: (1,0,0) (0,1,0) (0,0,1)\n")), HasSubstr("--from ras"));
  EXPECT_THAT(field_refusal(file(lps + "displacement field type:=modeling\n")), HasSubstr("voxflow invert"));
  EXPECT_THAT(field_refusal(file(lps + "kinds: RGB-color domain domain domain\n")), HasSubstr("another kind"));
}

TEST_F(Read, APlanarFieldHasNoMotionAlongZ) {
  nifti.shape({4, 3, 1, 1, 2});
  nifti.intent_code = NIFTI_INTENT_VECTOR;
  EXPECT_THAT(components_of(read_field(save("a.nii", nifti.with()), warn)),
              ElementsAre(ramp(12), ramp(12, 12.0F), std::vector<float>(12)));
}

/// Hounsfield units from air to bone, after a block of `border`.
std::vector<float> ct_with(float border, std::size_t count = 500) {
  std::vector<float> voxels = ramp(2500, -1024.0F);
  std::fill_n(voxels.end() - 500, 500, -1000);
  voxels.insert(voxels.begin(), count, border);
  return voxels;
}

TEST_F(Read, FindsPaddingFarBelowAir) {
  nifti.shape({30, 10, 10});
  for (const float padding : {-2000, -2048, -3024, -32768}) {
    std::vector<float> voxels = ct_with(padding);
    voxels[0] = NAN;
    voxels[1] = -INFINITY;
    voxels[2] = padding + 100;
    EXPECT_EQ(read(save("a.nii", nifti.with(bytes_of(voxels)))).padding, padding);
  }
}

TEST(Padding, IsNotAirBackgroundOrTheEndOfARange) {
  EXPECT_EQ(find_padding(ct_with(-1024), {}), std::nullopt);
  EXPECT_EQ(find_padding(ct_with(-1024), -1024), std::nullopt);
  EXPECT_EQ(find_padding(ct_with(-3024, 1), {}), std::nullopt);
  EXPECT_EQ(find_padding(std::vector<float>{0, 0, 0, 900, 1000}, {}), std::nullopt);
  EXPECT_EQ(find_padding(std::vector<float>{-32768, -32768, 32767, 32767}, {}), std::nullopt);
  EXPECT_EQ(find_padding(ramp(900, -2000.0F), {}), std::nullopt);
  EXPECT_EQ(find_padding(std::vector<float>{-INFINITY, 1, 2}, {}), std::nullopt);
}

}  // namespace
}  // namespace voxflow
