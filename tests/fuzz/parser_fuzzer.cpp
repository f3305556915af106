// Gives each input to our own parsers and guards. A refusal is fine; a crash, a hang or a wrong size is a finding.

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "io/image/metaimage/metaimage.h"
#include "io/image/nifti/nifti.h"
#include "io/image/tiff/tiff_description.h"
#include "io/image/to_float.h"
#include "io/transform/transform_file.h"
#include "os/descriptor.h"

namespace voxflow {
namespace {

void unless_refused(const std::function<void()>& parse) {
  try {
    parse();
  } catch (const std::runtime_error&) {
    return;
  }
}

void load(const ImageFile& image) {
  const Bytes voxels = image.load();
  if (voxels.size() != image.header.bytes()) std::abort();
  channel_as_floats(image.header, voxels, 0, image.header.channels - 1, Volume(image.header.grid).writable());
}

void parse_all(std::string_view input) {
  const Descriptor file(memfd_create("input", 0), "cannot hold the input");
  file.write(std::as_bytes(std::span(input)));
  const std::filesystem::path path = "/proc/self/fd/" + std::to_string(file.number());
  const Warn ignore = [](const std::string&) {};
  unless_refused([&] { load(open_nifti(path, ignore)); });
  unless_refused([&] {
    // A detached header could name any file on the machine.
    if (metaimage_data_file(path) == path) load(open_metaimage(path, ignore));
  });
  unless_refused([&] { read_transform(path); });
  unless_refused([&] {
    parse_tiff_description(input, {.page = {.width = 4, .height = 3},
                                   .resolution = {2, 0},
                                   .pages = {{0, 8}, {1, 80}},
                                   .read_metadata = [&](const std::string&) { return std::string(input); },
                                   .warn = ignore});
  });
}

}  // namespace
}  // namespace voxflow

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  voxflow::parse_all({reinterpret_cast<const char*>(data), size});
  return 0;
}
