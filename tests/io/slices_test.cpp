// Volumes that come as slices: DICOM and TIFF.

#include <fmt/format.h>
#include <sys/resource.h>
#include <tiffio.h>

#include <cmath>
#include <map>

#include "io/file_test.h"
#include "io/image/frames.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

constexpr int columns = 4;
constexpr int rows = 3;
constexpr int area = columns * rows;

std::string word(int value) { return bytes_of<std::uint16_t>({static_cast<std::uint16_t>(value)}); }
std::string length_of(const std::string& value) {
  return bytes_of<std::uint32_t>({static_cast<std::uint32_t>(value.size())});
}
std::string item(const std::string& content) { return word(0xfffe) + word(0xe000) + length_of(content) + content; }

/// Value representation and value for each tag.
using Elements = std::map<std::uint32_t, std::pair<std::string, std::string>>;

std::string encoded(const Elements& elements, bool explicit_types = true) {
  std::string bytes;
  for (auto [tag, element] : elements) {
    auto& [type, value] = element;
    if (value.size() % 2 == 1) value += type == "UI" ? '\0' : ' ';
    bytes += word(tag >> 16) + word(tag);
    if (!explicit_types) {
      bytes += length_of(value);
    } else {
      bytes += type + (type == "OW" || type == "SQ" ? word(0) + length_of(value) : word(value.size()));
    }
    bytes += value;
  }
  return bytes;
}

constexpr std::uint32_t sop_class = 0x0008'0016;
constexpr std::uint32_t series_uid = 0x0020'000e;
constexpr std::uint32_t position = 0x0020'0032;
constexpr std::uint32_t orientation = 0x0020'0037;
constexpr std::uint32_t frame_count = 0x0028'0008;
constexpr std::uint32_t pixel_spacing = 0x0028'0030;
constexpr std::uint32_t intercept = 0x0028'1052;
constexpr std::uint32_t slope = 0x0028'1053;
constexpr std::uint32_t pixel_data = 0x7fe0'0010;

std::string dicom_file(const Elements& elements, const std::string& syntax = "1.2.840.10008.1.2.1") {
  const std::string meta = encoded({{0x0002'0002, elements.at(sop_class)}, {0x0002'0010, {"UI", syntax}}});
  return std::string(128, '\0') + "DICM" + encoded({{0x0002'0000, {"UL", length_of(meta)}}}) + meta + encoded(elements);
}

std::string run_length_file(Elements slice, const std::string& fragment) {
  slice.erase(pixel_data);
  return dicom_file(slice, "1.2.840.10008.1.2.5") + word(0x7fe0) + word(0x10) + "OB" + word(0) + word(-1) + word(-1) +
         item("") + item(fragment) + word(0xfffe) + word(0xe0dd) + length_of("");
}

/// Slice `z` of a CT whose voxels count upwards.
Elements ct_slice(int z) {
  return {{sop_class, {"UI", "1.2.840.10008.5.1.4.1.1.2"}},
          {0x0008'0060, {"CS", "CT"}},
          {0x0018'0088, {"DS", "-7"}},  // SpacingBetweenSlices, which must not count.
          {series_uid, {"UI", "2.25.1"}},
          {position, {"DS", fmt::format("10\\20\\{}", 30 + 2.5 * z)}},
          {orientation, {"DS", R"(1\0\0\0\1\0)"}},
          {0x0028'0002, {"US", word(1)}},
          {0x0028'0010, {"US", word(rows)}},
          {0x0028'0011, {"US", word(columns)}},
          {pixel_spacing, {"DS", "0.75\\0.5"}},
          {0x0028'0100, {"US", word(16)}},
          {0x0028'0101, {"US", word(16)}},
          {0x0028'0103, {"US", word(1)}},
          {pixel_data, {"OW", bytes_of(ramp<std::int16_t>(area, z * area))}}};
}

class Dicom : public FileTest {
 protected:
  static constexpr int depth = 5;
  static constexpr Grid grid{.size = {columns, rows, depth}, .spacing = {0.5, 0.75, 2.5}, .origin = {10, 20, 30}};
  const std::vector<float> voxels = ramp(grid.voxels());

  /// Names follow no order of position.
  fs::path save_series(const std::function<void(Elements&, int)>& change = {}, const std::string& prefix = "IM") {
    for (int z = 0; z < depth; ++z) {
      Elements slice = ct_slice(z);
      if (change) change(slice, z);
      save(prefix + std::to_string((3 * z + 2) % depth), dicom_file(slice));
    }
    return folder.path();
  }

  /// One element of the middle slice is changed.
  std::string refusal_with(std::uint32_t tag, const std::string& type, const std::string& value) {
    return refusal(save_series([&](Elements& slice, int z) {
      if (z == 2) slice[tag] = {type, value};
    }));
  }

  static Elements all_frames() {
    Elements file = ct_slice(0);
    file[frame_count] = {"IS", std::to_string(depth)};
    file[pixel_data].second = bytes_of(ramp<std::int16_t>(grid.voxels()));
    return file;
  }
};

TEST_F(Dicom, AnImageKeepsItsWholeNumbersUnlessItIsScaled) {
  const auto image_with = [&](std::uint32_t tag, const std::string& value) {
    return read_image(save_series([&](Elements& slice, int) {
                        slice[0x0028'0103].second = word(0);
                        slice[tag] = {"DS", value};
                      }),
                      {}, {});
  };
  EXPECT_EQ(image_with(slope, "1").type, PixelType::uint16);
  EXPECT_EQ(image_with(slope, "0.5").type, PixelType::float32);
  for (const auto& [offset, type] : {std::pair{-1024, PixelType::int16}, {32760, PixelType::int32}}) {
    const Image image = image_with(intercept, std::to_string(offset));
    EXPECT_EQ(image.type, type);
    EXPECT_EQ(voxels_of(image).back(), voxels.back() + offset);
  }
}

TEST_F(Dicom, OrderComesFromPositions) {
  const Volume volume = read(save_series());
  expect_same_grid(volume.grid, grid);
  EXPECT_EQ(voxels_of(volume), voxels);
  EXPECT_EQ(volume.padding, std::nullopt);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Dicom, ObliqueSlicesWithRoundedNumbers) {
  const Mat3 turn = Mat3::rotation({2, -1, 0.5});
  const Volume volume = read(save_series([&](Elements& slice, int z) {
    slice[position].second = fmt::format("{:.2f}", fmt::join((grid.origin + 2.5 * z * turn.column(2)).values, "\\"));
    slice[orientation].second =
        fmt::format("{:.4f}\\{:.4f}", fmt::join(turn.column(0).values, "\\"), fmt::join(turn.column(1).values, "\\"));
  }));
  expect_same_grid(volume.grid, {grid.size, grid.spacing, grid.origin, turn}, 1e-3);
  EXPECT_EQ(voxels_of(volume), voxels);
}

TEST_F(Dicom, SeveralSeriesAreListedAndChosenByUid) {
  save_series({}, "patient/one/IM");
  save_series(
      [](Elements& slice, int) {
        slice[series_uid].second = "2.25.2";
        slice[0x0008'103e] = {"LO", "Exhale"};
        slice[intercept] = {"DS", "100"};
      },
      "patient/two/IM");
  const auto lists_both = AllOf(HasSubstr("2.25.1  CT, 4 x 3 x 5"), HasSubstr("2.25.2"), HasSubstr("Exhale"));
  EXPECT_THAT(refusal(folder.path()), AllOf(HasSubstr("--moving-uid"), lists_both));
  EXPECT_THAT(refusal(folder.path(), {.series_uid = "2.25.3"}), lists_both);
  EXPECT_EQ(voxels_of(read(folder.path(), {.series_uid = "2.25.2"})), ramp(voxels.size(), 100.0F));
}

TEST_F(Dicom, PassesOverScoutsCopiesAndOtherObjects) {
  save_series();
  Elements scout = ct_slice(9);
  scout[0x0008'0008] = {"CS", "ORIGINAL\\PRIMARY\\LOCALIZER"};
  save("scout", dicom_file(scout));
  save("structures.dcm",
       dicom_file({{sop_class, {"UI", "1.2.840.10008.5.1.4.1.1.481.3"}}, {series_uid, {"UI", "2.25.9"}}}));
  save("._IM0.dcm", "resource fork");
  save("notes.txt", "text");
  fs::copy(folder / "IM1", folder / "IM1 (copy)");
  Elements resent = ct_slice(1);
  resent[0x0008'0054] = {"AE", "ARCHIVE"};
  save("resent", dicom_file(resent));
  EXPECT_EQ(voxels_of(read(folder.path())), voxels);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("notes.txt")));
}

TEST_F(Dicom, RefusesAGap) {
  fs::remove(save_series() / "IM3");
  EXPECT_THAT(refusal(folder.path()), AllOf(HasSubstr("missing"), HasSubstr("5 mm between IM0 and IM1")));
}

TEST_F(Dicom, WarnsOfSlightlyUnevenSpacing) {
  read(save_series([](Elements& slice, int z) { slice[position].second = fmt::format("0\\0\\{:.1f}", 0.625 * z); }));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("even spacing of 0.625")));
}

TEST_F(Dicom, AGantryTiltIsStraightened) {
  // Each slice starts one row further on.
  const Volume volume = read(save_series(
      [](Elements& slice, int z) { slice[position].second = fmt::format("10\\{}\\{}", 20 + 0.75 * z, 30 + 2.5 * z); }));
  expect_same_grid(volume.grid, {{columns, rows + depth - 1, depth}, grid.spacing, grid.origin});
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("sheared by 17 degrees")));
  for (int z = 0; z < depth; ++z) {
    for (int at = 0; at < area; ++at)
      EXPECT_NEAR(volume.voxels()[z * (rows + depth) * columns + at], z * area + at, 1e-4);
  }
}

TEST_F(Dicom, RefusesSlicesThatAreNoOneVolume) {
  EXPECT_THAT(refusal_with(position, "DS", "10\\20\\30"), HasSubstr("several slices at one position"));
  EXPECT_THAT(refusal_with(position, "DS", "12\\20\\35"), HasSubstr("sideways"));
  EXPECT_THAT(refusal_with(position, "DS", ""), HasSubstr("does not give the position"));
  EXPECT_THAT(refusal_with(position, "DS", "10,5\\20\\35"), HasSubstr("(0020,0032)"));
  EXPECT_THAT(refusal_with(orientation, "DS", R"(0\1\0\1\0\0)"), HasSubstr("differ in orientation"));
  EXPECT_THAT(refusal_with(pixel_spacing, "DS", "1\\1"), HasSubstr("differ in pixel spacing"));
  EXPECT_THAT(refusal_with(0x0028'0010, "US", word(2)), HasSubstr("differ in size"));
  EXPECT_THAT(refusal_with(0x0028'0002, "US", word(3)), HasSubstr("colour"));
  EXPECT_THAT(refusal_with(0x0008'0008, "CS", "ORIGINAL\\MOSAIC"), HasSubstr("mosaic"));
  EXPECT_THAT(refusal_with(pixel_data, "OW", "1234"), HasSubstr("IM3: is truncated"));
}

TEST_F(Dicom, RefusesALastSliceCutAnywhere) {
  fs::rename(save_series() / "IM4", folder / "last.dcm");
  expect_no_silent_truncation(folder / "last.dcm", folder.path());
}

TEST_F(Dicom, FilesThatMakeGdcmAbortAreRefusedByName) {
  EXPECT_THAT(refusal_with(pixel_data, "SQ", item("")), AllOf(HasSubstr("IM3: "), HasSubstr("damaged")));
  // This one has a sound header, and claims 200 run-length segments.
  save("IM3", run_length_file(ct_slice(2), bytes_of<std::uint32_t>({200, 64, 66}) + std::string(80, '\0')));
  EXPECT_THAT(refusal(folder.path()), AllOf(HasSubstr("IM3: "), HasSubstr("damaged")));
  EXPECT_EQ(voxels_of(read(save_series())), voxels);
}

TEST_F(Dicom, ADeflatedImageIsRead) {
  // Deflate may store a block as it is, after its length and the complement of that.
  const std::string plain = encoded(ct_slice(0));
  const std::string file = replaced(dicom_file(ct_slice(0), "1.2.840.10008.1.2.1.99"), plain,
                                    '\1' + word(plain.size()) + word(~plain.size()) + plain);
  const fs::path path = save("slice.dcm", file);
  EXPECT_EQ(voxels_of(read(path)), ramp(area));
  expect_no_silent_truncation(path, path);
}

TEST_F(Dicom, AnElementLongerThanItsFileTakesNoMemory) {
  const std::string start = word(0x7fe0) + word(0x10) + "OW" + word(0);
  const std::string file =
      replaced(dicom_file(ct_slice(0)), start + word(2 * area) + word(0), start + word(0) + word(0xf000));
  EXPECT_THAT(refusal(save("slice.dcm", file)), HasSubstr("damaged"));
  rusage children{};
  getrusage(RUSAGE_CHILDREN, &children);
  EXPECT_LT(children.ru_maxrss, 2 << 20) << "KiB";
}

TEST_F(Dicom, EachSliceHasItsOwnScaling) {
  const Volume volume = read(save_series([](Elements& slice, int z) {
    slice[slope] = {"DS", std::to_string(z + 1)};
    slice[intercept] = {"DS", "-1.024e+03"};
  }));
  for (int at = 0; at < depth * area; ++at) EXPECT_EQ(volume.voxels()[at], (at / area + 1) * at - 1024);
}

TEST_F(Dicom, PaddingValueAndRangeAreRescaled) {
  const auto padded = [](const char* modality) {
    return [=](Elements& slice, int) {
      slice[0x0008'0060].second = modality;
      slice[0x0028'0120] = {"SS", word(-200)};
      slice[0x0028'0121] = {"SS", word(-190)};
      slice[intercept] = {"DS", "-1024"};
      slice[pixel_data].second.replace(0, 4, word(-200) + word(-195));
    };
  };
  const Volume volume = read(save_series(padded("CT")));
  EXPECT_EQ(volume.padding, -1224);
  EXPECT_THAT(std::vector(volume.voxels().begin(), volume.voxels().begin() + 3), ElementsAre(-1224, -1224, -1022));
  EXPECT_EQ(read(save_series(padded("MR"))).padding, std::nullopt);
}

TEST_F(Dicom, UnusedHighBitsDoNotCount) {
  Elements slice = ct_slice(0);
  slice[0x0028'0101].second = word(12);
  slice[pixel_data].second.replace(0, 4, word(0x0fff) + word(0x4005));
  const Volume volume = read(save("slice.dcm", dicom_file(slice)));
  EXPECT_EQ(volume.voxels()[0], -1);
  EXPECT_EQ(volume.voxels()[1], 5);
}

TEST_F(Dicom, OldAndCompressedEncodings) {
  EXPECT_EQ(voxels_of(read(save("old.img", encoded(ct_slice(0), false)))), ramp(area));
  // GDCM 3.2 refuses a slice that is smaller than the header of its runs.
  constexpr int count = 30 * columns;
  Elements slice = ct_slice(0);
  slice[0x0028'0010].second = word(count / columns);
  // Run-length coding: a run of zero high bytes, and the low bytes as they are.
  const std::string fragment = bytes_of<std::uint32_t>({2, 64, 66}) + std::string(52, '\0') +
                               bytes_of<std::int8_t>({1 - count, 0, count - 1}) + bytes_of(ramp<std::int8_t>(count)) +
                               '\0';
  const fs::path file = save("rle.dcm", run_length_file(slice, fragment));
  EXPECT_EQ(voxels_of(read(file)), ramp(count));
  expect_no_silent_truncation(file, file);
}

TEST_F(Dicom, DoseHasItsScalingAndFrameOffsets) {
  Elements dose = all_frames();
  dose[sop_class].second = "1.2.840.10008.5.1.4.1.1.481.2";
  dose[0x0028'0100].second = dose[0x0028'0101].second = word(32);
  dose[pixel_data].second = bytes_of(ramp<std::uint32_t>(voxels.size()));
  dose[0x3004'000e] = {"DS", "0.25"};
  const auto with_offsets = [&](const char* offsets) {
    dose[0x3004'000c] = {"DS", offsets};
    return save("dose.dcm", dicom_file(dose));
  };
  for (const char* offsets : {R"(0\2.5\5\7.5\10)", R"(30\32.5\35\37.5\40)"}) {
    const Volume volume = read(with_offsets(offsets));
    expect_same_grid(volume.grid, grid);
    EXPECT_EQ(volume.voxels().back(), 0.25 * voxels.back());
  }
  const Volume downwards = read(with_offsets(R"(0\-2.5\-5\-7.5\-10)"));
  EXPECT_EQ(downwards.grid.origin, Vec3(10, 20, 20));
  EXPECT_EQ(downwards.voxels().back(), 0.25 * (area - 1));
  EXPECT_THAT(refusal(with_offsets(R"(0\2.5\5\10\15)")), HasSubstr("unevenly spaced"));
  EXPECT_THAT(refusal(with_offsets("")), HasSubstr("does not give the position"));
}

TEST_F(Dicom, EnhancedFilesDescribeFramesInGroups) {
  Elements file = all_frames();
  const auto group = [](std::uint32_t tag, const Elements& content) {
    return encoded({{tag, {"SQ", item(encoded(content))}}});
  };
  file[0x5200'9229] = {"SQ", item(group(0x0020'9116, {{orientation, file[orientation]}}) +
                                  group(0x0028'9110, {{pixel_spacing, file[pixel_spacing]}}) +
                                  group(0x0028'9145, {{intercept, {"DS", "7"}}}))};
  std::string per_frame;
  for (int z = 0; z < depth; ++z) per_frame += item(group(0x0020'9113, {{position, ct_slice(z)[position]}}));
  file[0x5200'9230] = {"SQ", per_frame};
  for (const std::uint32_t tag : {position, orientation, pixel_spacing}) file.erase(tag);
  const fs::path path = save("enhanced.dcm", dicom_file(file));
  const Volume volume = read(path);
  expect_same_grid(volume.grid, grid);
  EXPECT_EQ(voxels_of(volume), ramp(voxels.size(), 7.0F));
  expect_no_silent_truncation(path, path);
}

TEST_F(Dicom, AVolumeIsOfOneEcho) {
  save_series([](Elements& slice, int z) { slice[0x0018'0081] = {"DS", z == 2 ? "12.46" : "10"}; });
  EXPECT_THAT(refusal(folder.path()), HasSubstr("different echoes"));
}

TEST_F(Dicom, SettingsMayChangeFromSliceToSlice) {
  const auto expect_read = [&](const Elements& lower, const Elements& upper) {
    save_series([&](Elements& slice, int z) { slice.merge(Elements(z < 2 ? lower : upper)); });
    EXPECT_EQ(voxels_of(read(folder.path())), voxels);
  };
  const auto echo = [](const char* number, const char* time) {
    return Elements{{0x0018'0086, {"IS", number}}, {0x0018'0081, {"DS", time}}};
  };
  expect_read(echo("1", "1.48"), echo("1", "1.49"));
  expect_read(echo("1", "1.2"), echo("1", "1.6"));
  expect_read(echo("", "1.48"), echo("", "1.55"));
  expect_read(echo("1", "1.48"), echo("2", "1.48"));
  expect_read(echo("1", "1.48"), {});
  for (const std::uint32_t tag : {0x0018'0060, 0x0018'0082, 0x0018'1314})  // KVP, inversion time and flip angle
    expect_read({{tag, {"DS", "80"}}}, {{tag, {"DS", "120"}}});
}

class Mosaics : public Dicom {
 protected:
  static constexpr std::uint32_t grid_frames = 0x0065'1051;

  /// The five slices, from the top down, in a grid of 3 by 2 as UIH stores them.
  static Elements mosaic() {
    Elements file = ct_slice(0);
    file[0x0008'0008] = {"CS", R"(ORIGINAL\PRIMARY\M\VFRAME)"};
    file[0x0028'0010].second = word(2 * rows);
    file[0x0028'0011].second = word(3 * columns);
    file[0x0065'0010] = {"LO", "Image Private Header"};
    file[0x0065'1050] = {"DS", std::to_string(depth)};
    file[grid_frames].first = "SQ";
    std::vector<std::int16_t> pixels(std::size_t{6} * area);
    for (int tile = 0; tile < depth; ++tile) {
      const int z = depth - 1 - tile;
      file[grid_frames].second += item(encoded({{position, ct_slice(z).at(position)}}));
      for (int at = 0; at < area; ++at)
        pixels[(tile / 3 * rows + at / columns) * 3 * columns + tile % 3 * columns + at % columns] = z * area + at;
    }
    file[pixel_data].second = bytes_of(pixels);
    return file;
  }
};

TEST_F(Mosaics, OfUihAreCutIntoSlices) {
  const Volume volume = read(save("grid.dcm", dicom_file(mosaic())));
  expect_same_grid(volume.grid, grid);
  EXPECT_EQ(voxels_of(volume), voxels);
}

TEST_F(Mosaics, ThatDoNotGiveTheirLayoutAreRefused) {
  const auto refusal_of = [&](const Elements& file) { return refusal(save("grid.dcm", dicom_file(file))); };
  Elements file = mosaic();
  file[0x0065'1050].second = "6";
  EXPECT_THAT(refusal_of(file), HasSubstr("mosaics"));
  file.erase(grid_frames);
  EXPECT_THAT(refusal_of(file), HasSubstr("mosaics"));
  file.erase(0x0065'1050);
  EXPECT_THAT(refusal_of(file), HasSubstr("mosaics"));
  file.erase(0x0008'0008);
  file[0x0019'0010] = {"LO", "SIEMENS MR HEADER"};
  file[0x0019'100a] = {"US", word(depth)};
  EXPECT_THAT(refusal_of(file), HasSubstr("mosaics"));
}

class Phases : public Dicom {
 protected:
  static constexpr int phases = 3;
  static constexpr std::uint32_t description = 0x0008'103e;
  static constexpr std::uint32_t trigger = 0x0018'1060;
  using Change = std::function<void(Elements&, int z, int phase)>;

  /// Voxels count upwards through the phases, and names count downwards.
  void save_phases(const Change& change, int first = 0, int last = phases - 1) {
    for (int phase = first; phase <= last; ++phase) {
      const auto change_slice = [&](Elements& slice, int z) {
        slice[pixel_data].second = bytes_of(ramp<std::int16_t>(area, (phase * depth + z) * area));
        change(slice, z, phase);
      };
      save_series(change_slice, std::to_string(9 - phase));
    }
  }

  FrameSeries open(const std::string& uid = "") { return open_frames({folder.path()}, {uid}, folder.path(), warn); }
  std::string refusal_of_phases() {
    return error_of([&] { open(); });
  }

  void expect_phases(std::optional<double> time_step) {
    const FrameSeries series = open();
    ASSERT_EQ(series.frames.size(), phases);
    EXPECT_NEAR(series.time_step.value_or(-1), time_step.value_or(-1), 1e-6);
    for (int phase = 0; phase < phases; ++phase) {
      const Volume volume = series.frames[phase].read();
      expect_same_grid(volume.grid, grid);
      EXPECT_EQ(voxels_of(volume), ramp<float>(grid.voxels(), phase * depth * area));
    }
  }

  static void set_trigger(Elements& slice, int /*z*/, int phase) {
    slice[trigger] = {"DS", std::to_string(60 * phase)};
  }
  static void set_series(Elements& slice, int number) {
    slice[series_uid].second = fmt::format("2.25.{}", 9 - number);
    slice[0x0020'0011] = {"IS", std::to_string(9 + number)};
  }
};

TEST_F(Phases, InOneSeriesFollowTheirClocks) {
  save_phases(set_trigger);
  expect_phases(0.06);
  save_phases([](Elements& slice, int, int phase) {
    slice[0x0008'0022] = {"DA", phase == 0 ? "20231231" : "20240101"};
    slice[0x0008'0032] = {"TM", std::array{"235959", "000001.5", "00:00:04"}[phase]};
    slice[trigger] = {"DS", std::to_string(300 - phase)};
  });
  expect_phases(2.5);
  save_phases([](Elements& slice, int z, int phase) {
    slice[0x0020'0013] = {"IS", std::to_string(phase * depth + z)};
  });
  expect_phases({});
}

TEST_F(Phases, MayHaveASeriesForEachSlice) {
  save_phases([](Elements& slice, int z, int phase) {
    set_trigger(slice, z, phase);
    set_series(slice, z);
  });
  expect_phases(0.06);
  EXPECT_EQ(open("2.25.7").frames[0].grid.size[2], 1);
}

TEST_F(Phases, MayHaveASeriesEach) {
  save_phases([](Elements& slice, int, int phase) { set_series(slice, phase); });
  expect_phases({});
  const Change describe = [](Elements& slice, int, int phase) {
    set_series(slice, -phase);
    slice[description] = {"LO", std::array{"Gated, 5.0%", "Gated, 40%", "Gated, 100 %", "MIP 0-90%"}[phase]};
  };
  save_phases(describe, 0, phases);
  expect_phases({});
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("MIP 0-90%")));
}

TEST_F(Phases, MayShareAnEnhancedFile) {
  Elements file = ct_slice(0);
  file[frame_count] = {"IS", std::to_string(phases * depth)};
  file[pixel_data].second.clear();
  std::string groups;
  for (int z = 0; z < depth; ++z) {
    for (int phase = phases - 1; phase >= 0; --phase) {
      const std::string index = bytes_of<std::int32_t>({phase + 1});
      groups += item(encoded({{0x0020'9111, {"SQ", item(encoded({{0x0020'9128, {"UL", index}}}))}},
                              {0x0020'9113, {"SQ", item(encoded({{position, ct_slice(z).at(position)}}))}}}));
      file[pixel_data].second += bytes_of(ramp<std::int16_t>(area, (phase * depth + z) * area));
    }
  }
  file[0x5200'9230] = {"SQ", groups};
  save("all.dcm", dicom_file(file));
  expect_phases({});
}

TEST_F(Phases, ThatAreUnclearAreRefused) {
  save_phases([](Elements&, int, int) {});
  EXPECT_THAT(refusal_of_phases(), HasSubstr("nothing says which came first"));
  save_phases([](Elements& slice, int, int phase) { slice[0x0018'0086] = {"IS", std::to_string(phase + 1)}; });
  EXPECT_THAT(refusal_of_phases(), HasSubstr("different echoes"));
  save_phases([](Elements& slice, int z, int phase) {
    set_series(slice, phase);
    slice[position] = ct_slice(z + phase).at(position);
  });
  EXPECT_THAT(refusal_of_phases(), AllOf(HasSubstr("different grids"), HasSubstr("--uid"), HasSubstr("2.25.8")));
  save_phases(set_trigger);
  fs::remove(folder / "83");
  EXPECT_THAT(refusal_of_phases(), HasSubstr("slices are missing"));
}

TEST_F(Phases, OfClassicFilesMustBeOfOneKind) {
  const auto number = [](int phase) { return std::to_string(10 * phase); };
  const auto real = [](int phase) { return bytes_of<double>({500.0 * phase}); };
  const auto expect_refused = [&](const char* kinds, const std::function<Elements(int)>& stated) {
    for (const bool series_each : {false, true}) {
      save_phases([&](Elements& slice, int z, int phase) {
        set_trigger(slice, z, phase);
        if (series_each) set_series(slice, phase);
        slice.merge(stated(phase));
      });
      EXPECT_THAT(refusal_of_phases(), HasSubstr(kinds)) << series_each;
    }
  };
  expect_refused("echoes", [&](int phase) { return Elements{{0x0018'0081, {"DS", number(phase)}}}; });
  expect_refused("inversion times", [&](int phase) { return Elements{{0x0018'0082, {"DS", number(phase)}}}; });
  expect_refused("flip angles", [&](int phase) { return Elements{{0x0018'1314, {"DS", number(phase)}}}; });
  expect_refused("b-values", [&](int phase) { return Elements{{0x0018'9087, {"FD", real(phase)}}}; });
  expect_refused("b-values", [&](int phase) {
    return Elements{{0x0019'0010, {"LO", "SIEMENS MR HEADER"}}, {0x0019'100c, {"IS", number(phase)}}};
  });
  expect_refused("real or imaginary", [](int phase) {
    return Elements{{0x0043'0010, {"LO", "GEMS_PARM_01"}}, {0x0043'102f, {"SS", word(phase)}}};
  });
  expect_refused("magnitude and phase", [](int phase) {
    return Elements{{0x0008'0008, {"CS", phase == 0 ? R"(ORIGINAL\PRIMARY\M)" : R"(ORIGINAL\PRIMARY\P)"}}};
  });
}

TEST_F(Phases, MaySpellAValueDifferentlyAndHaveOtherPrivateTags) {
  save_phases([](Elements& slice, int z, int phase) {
    set_trigger(slice, z, phase);
    slice[0x0018'0081] = {"DS", std::array{"2.5", "2.50", "2.5000001"}[phase]};
    slice[0x0019'0010] = {"LO", "ANOTHER MAKER"};
    slice[0x0019'100c] = {"IS", std::to_string(phase)};
  });
  expect_phases(0.06);
}

TEST_F(Phases, MayDifferSlightlyInTheirSettingsOrLeaveOneOut) {
  const auto save_with = [&](std::uint32_t tag, std::array<const char*, phases> values, const char* type = "DS") {
    save_phases([&](Elements& slice, int z, int phase) {
      set_trigger(slice, z, phase);
      slice[tag] = {type, values[phase]};
    });
  };
  save_with(0x0018'0081, {"1.480", "1.481", "1.49"});
  expect_phases(0.06);
  for (const std::uint32_t tag : {0x0018'0060, 0x0018'0082, 0x0018'1314}) {  // KVP, inversion time and flip angle
    save_with(tag, {"100", "101", "99"});
    expect_phases(0.06);
    save_with(tag, {"100", "102", "104"});
    EXPECT_THAT(refusal_of_phases(), HasSubstr("different"));
  }
  save_with(0x0018'0024, {"*tfi2d1_15", "*tfi2d1_13", "*tfi2d1_9"}, "SH");
  expect_phases(0.06);
  save_with(0x0018'0024, {"*ep_b0", "*ep_b500", "*ep_b1000"}, "SH");
  EXPECT_THAT(refusal_of_phases(), HasSubstr("pulse sequences"));
  save_with(0x0018'1314, {"15", "", "15"});
  expect_phases(0.06);
  save_with(0x0018'0082, {"300", "", "300"});
  EXPECT_THAT(refusal_of_phases(), HasSubstr("inversion times"));
}

class EnhancedPhases : public Phases {
 protected:
  static constexpr std::uint32_t frame_content = 0x0020'9111;

  static Elements group(std::uint32_t sequence, const Elements& content) {
    return {{sequence, {"SQ", item(encoded(content))}}};
  }

  /// One file, whose frames are in order and have those functional groups.
  void save_frames(const std::function<Elements(int phase)>& groups_of, Elements file = {}) {
    file.merge(ct_slice(0));
    file[frame_count] = {"IS", std::to_string(phases * depth)};
    file[pixel_data].second = bytes_of(ramp<std::int16_t>(phases * grid.voxels()));
    std::string frames;
    for (int frame = 0; frame < phases * depth; ++frame) {
      Elements groups = groups_of(frame / depth);
      groups.merge(group(0x0020'9113, {{position, ct_slice(frame % depth).at(position)}}));
      frames += item(encoded(groups));
    }
    file[0x5200'9230] = {"SQ", frames};
    save("all.dcm", dicom_file(file));
  }
};

TEST_F(EnhancedPhases, MustBeOfOneKind) {
  const auto refusal_with_numbers = [&](std::uint32_t sequence, std::uint32_t tag) {
    save_frames([&](int phase) { return group(sequence, {{tag, {"FD", bytes_of<double>({10 + 2.46 * phase})}}}); });
    return refusal_of_phases();
  };
  EXPECT_THAT(refusal_with_numbers(0x0018'9114, 0x0018'9082), HasSubstr("all.dcm holds different echoes"));
  EXPECT_THAT(refusal_with_numbers(0x0018'9115, 0x0018'9079), HasSubstr("inversion times"));
  EXPECT_THAT(refusal_with_numbers(0x0018'9117, 0x0018'9087), HasSubstr("b-values"));
  save_frames([](int phase) {
    return group(0x0018'9226, {{0x0008'9208, {"CS", std::array{"MAGNITUDE", "PHASE", "REAL"}[phase]}}});
  });
  EXPECT_THAT(refusal_of_phases(), HasSubstr("magnitude, phase"));
  save_frames([](int phase) { return group(frame_content, {{0x0020'9056, {"SH", std::to_string(phase)}}}); });
  EXPECT_THAT(refusal_of_phases(), HasSubstr("stacks"));
}

TEST_F(EnhancedPhases, MustLieAlongADimensionOfTime) {
  constexpr std::uint32_t frame_comments = 0x0020'9158;
  const auto save_along = [&](std::uint32_t pointer, std::array<int, phases> temporal_positions) {
    const auto indexed = [&](int phase) {
      return group(frame_content, {{0x0020'9128, {"UL", bytes_of<std::int32_t>({temporal_positions[phase]})}},
                                   {0x0020'9157, {"UL", bytes_of<std::int32_t>({phase + 1})}}});
    };
    save_frames(indexed, group(0x0020'9222, {{0x0020'9165, {"AT", word(pointer >> 16) + word(pointer & 0xffff)}}}));
  };
  // TemporalPositionIndex, CardiacCyclePosition, RespiratoryCyclePosition and Philips' phase number.
  for (const std::uint32_t pointer : {0x0020'9128, 0x0018'9236, 0x0018'9214, 0x2001'1008}) {
    save_along(pointer, {1, 1, 1});
    expect_phases({});
  }
  save_along(frame_comments, {1, 2, 3});
  expect_phases({});
  save_along(frame_comments, {1, 2, 2});
  EXPECT_THAT(refusal_of_phases(), HasSubstr("not time"));
}

class Tiff : public FileTest {
 protected:
  struct Style {
    std::string description{};
    const char* mode = "w";
    int compression = COMPRESSION_NONE;
    bool tiled = false;
    int width = columns;
  };

  /// Pages `first` and onwards of a stack whose voxels count upwards, at 2 by 4 pixels in each unit.
  fs::path save_pages(const std::string& name, int count, const Style& style, int first = 0) const {
    TIFF* tiff = TIFFOpen((folder / name).c_str(), style.mode);
    for (int page = first; page < first + count; ++page) {
      TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, style.width);
      TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, rows);
      TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 16);
      TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
      TIFFSetField(tiff, TIFFTAG_COMPRESSION, style.compression);
      if (page == first && !style.description.empty()) {
        TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, style.description.c_str());
        TIFFSetField(tiff, TIFFTAG_XRESOLUTION, 2.0);
        TIFFSetField(tiff, TIFFTAG_YRESOLUTION, 4.0);
      }
      std::vector<std::uint16_t> pixels =
          ramp<std::uint16_t>(std::size_t{1} * style.width * rows, page * style.width * rows);
      if (style.tiled) {
        write_tiles(tiff, pixels, style.width);
      } else {
        TIFFWriteEncodedStrip(tiff, 0, pixels.data(), 2 * std::ssize(pixels));
      }
      TIFFWriteDirectory(tiff);
    }
    TIFFClose(tiff);
    return folder / name;
  }

  static std::vector<float> stack(std::size_t pages) { return ramp(pages * area); }

 private:
  static void write_tiles(TIFF* tiff, const std::vector<std::uint16_t>& pixels, int width) {
    constexpr int side = 16;
    TIFFSetField(tiff, TIFFTAG_TILEWIDTH, side);
    TIFFSetField(tiff, TIFFTAG_TILELENGTH, side);
    for (int left = 0; left < width; left += side) {
      std::array<std::array<std::uint16_t, side>, side> tile{};
      for (int row = 0; row < rows; ++row)
        std::copy_n(&pixels[row * width + left], std::min(side, width - left), tile[row].begin());
      TIFFWriteTile(tiff, tile.data(), left, 0, 0, 0);
    }
  }
};

TEST_F(Tiff, ImageJSpacingAndUnit) {
  const fs::path file = save_pages("a.TIF", 3, {"ImageJ=1.54f\nimages=3\nslices=3\nunit=\\u00B5m\nspacing=2.5\n"});
  const Volume volume = read(file);
  expect_same_grid(volume.grid, {.size = {columns, rows, 3}, .spacing = {0.5e-3, 0.25e-3, 2.5e-3}});
  EXPECT_EQ(voxels_of(volume), stack(3));
  EXPECT_THAT(warnings, IsEmpty());
  EXPECT_EQ(read(file, {.spacing = Vec3(1, 2, 3)}).grid.spacing, Vec3(1, 2, 3));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("replaces")));
}

TEST_F(Tiff, ImageJSignedValuesAndOmittedSpacing) {
  const Volume volume = read(save_pages("a.tif", 2, {"ImageJ=1.54f\nimages=2\nunit=cm\ncf=0\nc0=-32768.0\nc1=1.0\n"}));
  EXPECT_EQ(volume.grid.spacing, Vec3(5, 2.5, 10));
  EXPECT_EQ(volume.voxels()[1], -32767);
}

TEST_F(Tiff, OmeSpacing) {
  const std::string xml =
      R"(<OME><Image><Pixels DimensionOrder="XYZCT" SizeZ="2" SizeC="1" PhysicalSizeX="500" PhysicalSizeY="250" PhysicalSizeZ="2" PhysicalSizeZUnit="mm"/></Image></OME>)";
  EXPECT_EQ(read(save_pages("a.ome.tif", 2, {xml})).grid.spacing, Vec3(0.5, 0.25, 2));
  EXPECT_THAT(refusal(save_pages("a.ome.tif", 4, {replaced(xml, "C=\"1", "C=\"2")})), HasSubstr("2 components"));
}

TEST_F(Tiff, WithoutSpacingItWarnsOrTakesTheGivenOne) {
  const fs::path file = save_pages("a.tiff", 2, {"72 dots to the inch say nothing"});
  EXPECT_EQ(read(file).grid.spacing, Vec3(1, 1, 1));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("--spacing")));
  EXPECT_EQ(read(file, {.spacing = Vec3(1, 2, 3)}).grid.spacing, Vec3(1, 2, 3));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Tiff, TilesCompressionByteOrderAndBigTiff) {
  EXPECT_EQ(voxels_of(read(save_pages("a.tif", 2, {.mode = "wb", .compression = COMPRESSION_LZW}))), stack(2));
  EXPECT_EQ(voxels_of(read(save_pages("a.tif", 2, {.mode = "w8", .tiled = true, .width = 5 * columns}))), stack(10));
}

TEST_F(Tiff, RefusesAStackCutAnywhere) {
  for (const Style& style :
       {Style{}, Style{.mode = "w8b", .compression = COMPRESSION_LZW}, Style{"ImageJ=1\nimages=3\nunit=mm"}}) {
    const fs::path file = save_pages("a.tif", 3, style);
    expect_no_silent_truncation(file, file);
  }
  EXPECT_THAT(refusal(save_pages("a.tif", 2, {"ImageJ=1\nimages=3\n"})), HasSubstr("counts 3 images"));
}

TEST_F(Tiff, PagesAfterTheFirstMayLackHeaders) {
  // The first page's data lies at byte 8, so it is moved to the end, where the others can follow it.
  std::string bytes = content_of(save_pages("a.tif", 1, {"ImageJ=1\nimages=3\n"}));
  const std::string strip_offsets = word(TIFFTAG_STRIPOFFSETS) + word(TIFF_LONG) + word(1) + word(0);
  bytes.replace(bytes.find(strip_offsets) + strip_offsets.size(), 4, length_of(bytes));
  bytes += bytes_of(ramp<std::uint16_t>(stack(3).size()));
  EXPECT_EQ(voxels_of(read(save("a.tif", bytes))), stack(3));
  EXPECT_THAT(refusal(save("a.tif", bytes.substr(0, bytes.size() - 2))), HasSubstr("truncated"));
}

TEST_F(Tiff, ChannelsAndTimesDoNotBecomeSlices) {
  EXPECT_THAT(refusal(save_pages("a.tif", 4, {"ImageJ=1\nimages=4\nchannels=2\nslices=2\n"})),
              HasSubstr("2 components"));
  EXPECT_THAT(refusal(save_pages("a.tif", 4, {"ImageJ=1\nimages=4\nframes=2\nslices=2\n"})), HasSubstr("series of 2"));
  EXPECT_THAT(refusal(save_pages("a.tif", 6, {R"({"shape": [2, 3, 3, 4]})"})), HasSubstr("series of 2"));
  EXPECT_EQ(voxels_of(read(save_pages("a.tif", 6, {R"({"shape": [1, 6, 3, 4, 1]})"}))), stack(6));
  save_pages("a.tif", 1, {});
  EXPECT_THAT(refusal(save_pages("a.tif", 1, {.mode = "a", .width = 2})), HasSubstr("page 2 differs"));
}

TEST_F(Tiff, AFolderIsInNumericOrder) {
  for (int z = 0; z < 12; ++z) save_pages(fmt::format("rat 7_z{}_ch0.tif", z + 1), 1, {}, z);
  save("scan.log", "settings");
  const Volume volume = read(folder.path(), {.spacing = Vec3(1, 2, 3)});
  expect_same_grid(volume.grid, {.size = {columns, rows, 12}, .spacing = {1, 2, 3}});
  EXPECT_EQ(voxels_of(volume), stack(12));
}

TEST_F(Tiff, AFolderMustBeOneUnbrokenSequence) {
  for (const int number : {10, 11, 13}) save_pages(fmt::format("s{:04}.tif", number), 1, {});
  EXPECT_THAT(refusal(folder.path()), HasSubstr("missing between s0011.tif and s0013.tif"));
  save_pages("s0012.tif", 1, {.width = 2});
  EXPECT_THAT(refusal(folder.path()), HasSubstr("s0012.tif differs"));
  save_pages("s0012.tif", 2, {});
  EXPECT_THAT(refusal(folder.path()), HasSubstr("s0012.tif: has several pages"));
  fs::resize_file(save_pages("s0012.tif", 1, {}), 20);
  EXPECT_THAT(refusal(folder.path()), HasSubstr("s0012.tif: is truncated"));
  save_pages("s_preview.tif", 1, {});
  EXPECT_THAT(refusal(folder.path()), HasSubstr("s_preview.tif"));
}

}  // namespace
}  // namespace voxflow
