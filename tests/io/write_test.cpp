#include "io/image/write.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <future>
#include <random>
#include <thread>

#include "core/parallel.h"
#include "core/stopwatch.h"
#include "io/file_test.h"
#include "io/image/tiff/tiff_writer.h"
#include "io/itk_image_io.h"
#include "os/process.h"
#include "support/voxels.h"

namespace voxflow {
namespace {

constexpr std::array extensions{".nii", ".nii.gz", ".mha", ".nrrd"};

class Write : public FileTest {
 protected:
  double uniform(double low, double high) { return std::uniform_real_distribution(low, high)(random); }

  /// Oblique or not, mirrored or not, with voxels from microns to a centimetre.
  Grid random_grid() {
    Grid grid;
    Vec3 turn;
    Vec3 signs;
    for (int axis = 0; axis < 3; ++axis) {
      grid.size[axis] = static_cast<int>(uniform(1, 7));
      grid.spacing[axis] = std::pow(10, uniform(-3, 1));
      grid.origin[axis] = uniform(-500, 500);
      turn[axis] = uniform(-2, 2);
      signs[axis] = uniform(0, 1) < 0.5 ? -1 : 1;
    }
    grid.direction = (uniform(0, 1) < 0.3 ? Mat3{} : Mat3::rotation(turn)) * Mat3::diagonal(signs);
    return grid;
  }

  template <typename Pixel = float>
  std::vector<Pixel> random_values(std::size_t count) {
    const double high = std::min(static_cast<double>(std::numeric_limits<Pixel>::max()), 1e18);
    std::vector<Pixel> values(count);
    for (Pixel& value : values) value = static_cast<Pixel>(uniform(std::is_signed_v<Pixel> ? -high : 0, high));
    return values;
  }

  Field random_field(const Grid& grid) {
    return field_from(grid, {random_values(grid.voxels()), random_values(grid.voxels()), random_values(grid.voxels())});
  }

  static std::string interleaved(const Field& field) {
    std::vector<float> values;
    for (std::size_t at = 0; at < field.grid.voxels(); ++at) {
      for (const auto& component : field.components()) values.push_back(component[at]);
    }
    return bytes_of(values);
  }

  fs::path publish(const std::string& name, const Field& field) const {
    Outputs outputs({folder / name}, {});
    write_image(outputs, folder / name, field);
    outputs.commit();
    return folder / name;
  }

  static void publish_text(const fs::path& path, const std::string& text) {
    Outputs outputs({path}, {});
    write_text(outputs, path, text);
    outputs.commit();
  }

  static std::string output_refusal(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs = {}) {
    std::string message = error_of([&] { const Outputs checked(outputs, inputs); });
    EXPECT_THAT(message, testing::StartsWith(outputs.back().string() + ": "));
    return message;
  }

  std::vector<std::string> names_in_folder() const {
    std::vector<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder.path())) names.push_back(entry.path().filename());
    std::sort(names.begin(), names.end());
    return names;
  }

  template <typename Pixel>
  void expect_to_read_what_itk_writes() {
    for (const std::string extension : {".nii", ".nii.gz", ".mha", ".mhd", ".nrrd", ".nhdr"}) {
      for (const bool compress : {false, true}) {
        SCOPED_TRACE(extension + " of " + typeid(Pixel).name());
        const Grid grid = random_grid();
        const std::vector<Pixel> values = random_values<Pixel>(grid.voxels());
        write_with_itk(folder / ("a" + extension), {grid, 1, bytes_of(values)}, typeid(Pixel), compress);
        const Volume volume = read(folder / ("a" + extension));
        expect_same_grid(volume.grid, grid);
        EXPECT_EQ(voxels_of(volume), std::vector<float>(values.begin(), values.end()));
        EXPECT_THAT(warnings, IsEmpty());
      }
    }
  }

  std::mt19937 random{1};
};

TEST_F(Write, EveryPixelTypeThatItkWritesIsRead) {
  [&]<typename... Pixels>(Pixels...) { (expect_to_read_what_itk_writes<Pixels>(), ...); }(
      std::uint8_t{}, std::int8_t{}, std::uint16_t{}, std::int16_t{}, 0U, 0, 0UL, 0L, 0.0F, 0.0);
}

TEST_F(Write, RandomVolumesReadBackHereAndInItk) {
  for (int trial = 0; trial < 200; ++trial) {
    const fs::path path = folder / (std::to_string(trial) + extensions[trial % extensions.size()]);
    SCOPED_TRACE(path);
    const Grid grid = random_grid();
    const Volume volume{grid, random_values(grid.voxels())};
    Outputs outputs({path}, {});
    write_image(outputs, path, volume);
    outputs.commit();
    const Volume ours = read(path);
    expect_same_grid(ours.grid, grid);
    EXPECT_EQ(voxels_of(ours), voxels_of(volume));
    EXPECT_THAT(warnings, IsEmpty());
    const ItkImage theirs = read_with_itk(path);
    expect_same_grid(theirs.grid, grid);
    EXPECT_EQ(theirs.voxels, bytes_of(voxels_of(volume)));
  }
}

TEST_F(Write, RandomFieldsGoBothWaysWithItk) {
  for (int trial = 0; trial < 200; ++trial) {
    const Field field = random_field(random_grid());
    const fs::path path = publish(std::to_string(trial) + extensions[trial % extensions.size()], field);
    SCOPED_TRACE(path);
    const Field ours = read_field(path, warn);
    expect_same_grid(ours.grid, field.grid);
    EXPECT_EQ(components_of(ours), components_of(field));
    // ITK drops trailing axes of one voxel from a NIfTI field.
    if (field.grid.size[2] == 1) continue;
    const ItkImage theirs = read_with_itk(path);
    expect_same_grid(theirs.grid, field.grid);
    EXPECT_EQ(theirs.voxels, interleaved(field));
    write_with_itk(path, theirs, typeid(float), true);
    EXPECT_EQ(components_of(read_field(path, warn)), components_of(field));
  }
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Write, LargeFieldsAreWholeAndReadableOnSeveralThreads) {
  const Field field = random_field({.size = {81, 79, 45}});
  std::vector<std::future<Field>> readers;
  for (const std::string extension : extensions) {
    const fs::path path = publish(extension.substr(1) + "_field" + extension, field);
    EXPECT_TRUE(read_with_itk(path).voxels == interleaved(field)) << path;
    readers.push_back(std::async(std::launch::async, [=] { return read_field(path, {}); }));
    readers.push_back(std::async(std::launch::async, [=] { return read_field(path, {}); }));
  }
  for (auto& reader : readers) EXPECT_TRUE(components_of(reader.get()) == components_of(field));
}

TEST_F(Write, CompressionKeepsToTheAllowedCoresAndGivesTheSameBytes) {
  const Field field = random_field({.size = {81, 79, 45}});
  const std::string on_all_cores = content_of(publish("all.nii.gz", field));
  std::async(std::launch::async, [&] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    parallel_for(100,
                 [caller = std::this_thread::get_id()](std::size_t) { EXPECT_EQ(std::this_thread::get_id(), caller); });
    EXPECT_TRUE(content_of(publish("one.nii.gz", field)) == on_all_cores);
  }).get();
}

TEST_F(Write, NamesInAnyCaseAndAlphabet) {
  const Field field = random_field(random_grid());
  for (const char* name : {"FELD.NII", "Größe 1.Nii.Gz", "場.MHA", "a.b.NRRD"}) {
    EXPECT_EQ(components_of(read_field(publish(name, field), warn)), components_of(field));
  }
  EXPECT_THAT(content_of(folder / "Größe 1.Nii.Gz"), testing::StartsWith("\x1f\x8b"));
  for (const char* name : {"field", "field.tif", "field.mha.gz", "field.mhd"}) {
    EXPECT_THAT(error_of([&] { check_image_name(name); }), AllOf(HasSubstr(name), HasSubstr(".nii.gz")));
  }
}

TEST_F(Write, ATiffPast4GibIsBigTiff) {
  const ImageLayout layout{.grid = {.size = {32768, 32768, 5}, .spacing = {0.5, 0.25, 2}}, .type = PixelType::uint8};
  const std::string directories = tiff_directories({layout});
  EXPECT_THAT(directories, testing::StartsWith("II+"));
  // The file is sparse, and its pixels are not read.
  const fs::path path = save("big.tif", directories);
  fs::resize_file(path, directories.size() + layout.values());
  expect_same_grid(read_grid(path, {}, warn), layout.grid);
  fs::resize_file(path, directories.size() + layout.values() - 1);
  EXPECT_THAT(refusal(path), HasSubstr("truncated"));
}

TEST_F(Write, RefusesAnAxisTooLongForNifti) {
  const Field field = random_field({.size = {40000, 1, 1}});
  EXPECT_THAT(error_of([&] { publish("a.nii", field); }), HasSubstr("use .mha"));
  EXPECT_EQ(read_field(publish("a.mha", field), warn).grid.size[0], 40000);
}

TEST_F(Write, NothingAppearsBeforeCommitOrWithoutIt) {
  const fs::path earlier = save("a.txt", "earlier");
  fs::permissions(earlier, fs::perms::owner_read | fs::perms::owner_write);
  for (const bool commit : {false, true}) {
    Outputs outputs({earlier, folder / "b.txt", folder / "never written"}, {});
    EXPECT_THAT(names_in_folder(), ElementsAre("a.txt"));
    write_text(outputs, earlier, "new");
    write_text(outputs, folder / "b.txt", "second");
    EXPECT_EQ(content_of(earlier), "earlier");
    EXPECT_FALSE(fs::exists(folder / "b.txt"));
    if (commit) outputs.commit();
  }
  EXPECT_THAT(names_in_folder(), ElementsAre("a.txt", "b.txt"));
  EXPECT_EQ(content_of(earlier), "new");
  EXPECT_EQ(fs::status(earlier).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(Write, RefusesImpossibleTargetsUpFront) {
  EXPECT_THAT(output_refusal({folder / "absent/a.nii"}), HasSubstr("does not exist"));
  EXPECT_THAT(output_refusal({folder.path()}), HasSubstr("is a folder"));
  EXPECT_THAT(output_refusal({folder / std::string(300, 'x')}), HasSubstr("too long"));
  fs::create_directory_symlink(folder.path(), folder / "here");
  EXPECT_THAT(output_refusal({folder / "a.nii", folder / "here/./a.nii"}), HasSubstr("twice"));
}

TEST_F(Write, RefusesWhatItMayNotWrite) {
  const fs::path locked = save("open/locked.nii", "");
  chmod(locked.c_str(), 0444);
  chmod(locked.parent_path().c_str(), 0777);
  chmod(folder.path().c_str(), 0555);
  const auto refuse_as_plain_user = [&] {
    constexpr uid_t nobody = 65534;
    if (getuid() == 0 && setuid(nobody) != 0) std::_Exit(1);
    std::cerr << output_refusal({folder / "a.nii"}) << output_refusal({locked});
    std::_Exit(0);
  };
  EXPECT_EXIT(refuse_as_plain_user(), testing::ExitedWithCode(0),
              "folder cannot be written.*locked.nii: cannot be written");
  chmod(folder.path().c_str(), 0700);
}

TEST_F(Write, RefusesToOverwriteAnyPartOfAnInput) {
  const auto overwrites = HasSubstr("would overwrite the input");
  const fs::path input = save("in.nii", "voxels");
  fs::create_symlink(input, folder / "soft.nii");
  fs::create_hard_link(input, folder / "hard.nii");
  for (const char* name : {"in.nii", "soft.nii", "hard.nii"})
    EXPECT_THAT(output_refusal({folder / name}, {input}), overwrites);
  const std::string nhdr = "NRRD0004\ntype: uchar\ndimension: 2\nsizes: 1 1\nencoding: raw\ndata file: in.nii\n";
  EXPECT_THAT(output_refusal({input}, {save("a.nhdr", nhdr)}), overwrites);
  EXPECT_THAT(output_refusal({input}, {save("a.mhd", "ElementDataFile = in.nii\n")}), overwrites);
  EXPECT_THAT(output_refusal({save("a.img", "voxels")}, {save("a.hdr", "header")}), overwrites);
  EXPECT_THAT(output_refusal({save("series/IM1", std::string(128, ' ') + "DICM")}, {folder / "series"}), overwrites);
  EXPECT_NO_THROW(Outputs({save("series/earlier.json", "{}")}, {folder / "series", folder / "absent.mhd"}));
}

TEST_F(Write, ALinkStaysALink) {
  fs::create_directory(folder / "store");
  fs::create_symlink("store/a.txt", folder / "link");
  for (const char* text : {"created", "replaced"}) {
    publish_text(folder / "link", text);
    EXPECT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(content_of(folder / "store/a.txt"), text);
  }
}

TEST_F(Write, PipesAndOpenDescriptorsAreWrittenNotReplaced) {
  mkfifo((folder / "pipe").c_str(), 0600);
  auto received = std::async(std::launch::async, content_of, folder / "pipe");
  publish_text(folder / "pipe", "through the pipe");
  EXPECT_EQ(received.get(), "through the pipe");

  const Descriptor log(save("log", ""), Descriptor::Access::Overwrite);
  const fs::path name = "/dev/fd/" + std::to_string(log.number());
  log.write(std::as_bytes(std::span("1", 1)));
  publish_text(name, "2");
  {
    Outputs abandoned({name}, {});
    write_text(abandoned, name, "never");
  }
  log.write(std::as_bytes(std::span("3", 1)));
  EXPECT_EQ(content_of(folder / "log"), "123");
}

TEST_F(Write, TheNullDeviceTakesAnything) {
  Outputs outputs({"/dev/null", "/dev/null"}, {});
  write_image(outputs, "/dev/null", random_field({}));
  write_text(outputs, "/dev/null", "text");
  outputs.commit();
  EXPECT_TRUE(fs::is_character_file("/dev/null"));
}

TEST_F(Write, AFullDiskIsAnErrorAndKeepsTheEarlierFile) {
  const Field field = random_field({.size = {81, 79, 45}});
  for (const std::string extension : extensions) {
    const std::string name = "a" + extension;
    const std::size_t whole = fs::file_size(publish(name, field));
    for (const std::size_t room : {whole / 2, whole - 1}) {
      save(name, "earlier");
      const auto write_with_little_room = [&] {
        remove_staged_files_on_signal();
        const rlimit limit{room, room};
        setrlimit(RLIMIT_FSIZE, &limit);
        std::cerr << error_of([&] { publish(name, field); });
        std::_Exit(0);
      };
      EXPECT_EXIT(write_with_little_room(), testing::ExitedWithCode(0), name + ": cannot be written: File too large");
      EXPECT_THAT(names_in_folder(), ElementsAre(name));
      EXPECT_EQ(content_of(folder / name), "earlier");
    }
    fs::remove(folder / name);
  }
}

TEST_F(Write, AFailureToCloseIsAnError) {
  Descriptor file(save("a.nii", ""), Descriptor::Access::Overwrite);
  close(file.number());
  EXPECT_THROW(file.close(), std::system_error);
}

TEST_F(Write, ASignalDuringTheWriteKeepsTheEarlierFile) {
  const Field field = random_field({.size = {81, 79, 45}});
  const fs::path path = save("a.nii.gz", "earlier");
  const auto is_being_written = [&](const std::string& name) {
    std::error_code gone;
    return name != path.filename() && fs::file_size(folder / name, gone) > 0 && !gone;
  };
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGKILL}) {
    const pid_t writer = fork();
    ASSERT_GE(writer, 0);
    if (writer == 0) {
      std::signal(signal, SIG_DFL);
      remove_staged_files_on_signal();
      Outputs outputs({path}, {});
      for (const Stopwatch watch; watch.seconds() < 30;) write_image(outputs, path, field);
      std::_Exit(1);
    }
    for (const Stopwatch watch; watch.seconds() < 30 && std::ranges::none_of(names_in_folder(), is_being_written);)
      usleep(200);
    kill(writer, signal);
    int status = 0;
    waitpid(writer, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == signal) << strsignal(signal);
    EXPECT_EQ(content_of(path), "earlier");
    std::vector<std::string> names = names_in_folder();
    if (signal == SIGKILL) std::erase_if(names, [](const std::string& name) { return name.starts_with(".voxflow-"); });
    EXPECT_THAT(names, ElementsAre("a.nii.gz"));
  }
}

TEST_F(Write, NohupStillHolds) {
  const auto hang_up = [] {
    std::signal(SIGHUP, SIG_IGN);
    remove_staged_files_on_signal();
    raise(SIGHUP);
    std::_Exit(0);
  };
  EXPECT_EXIT(hang_up(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace voxflow
