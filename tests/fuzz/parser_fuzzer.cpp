// Gives each input to our own parsers and guards. A refusal is fine; a crash, a hang or a wrong size is a finding.

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "io/image/itk/itk_lengths.h"
#include "io/image/metaimage/metaimage.h"
#include "io/image/nifti/nifti.h"
#include "io/image/tiff/tiff_bits.h"
#include "io/image/tiff/tiff_description.h"
#include "io/image/tiff/tiff_microscopes.h"
#include "io/image/tiff/tiff_placement.h"
#include "io/image/to_float.h"
#include "io/transform/chain_entry.h"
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

void parse_tiff_parts(std::string_view input, const Warn& ignore) {
  TiffContext context{.page = {.width = 4, .height = 3},
                      .resolution = {2, 0},
                      .pages = {{0, 8}, {1, 80}, {2, 160}, {3, 240}},
                      .read_metadata = [&](const std::string&) { return std::string(input); },
                      .warn = ignore};
  for (const char* uid : {"", "1"}) {
    context.uid = uid;
    unless_refused([&] { parse_tiff_description(input, context); });
  }
  unless_refused([&] { parse_scanimage(input, input, context); });
  unless_refused([&] { parse_fluoview(input, context); });
  unless_refused([&] { parse_lsm(input, context); });
  unless_refused([&] {
    Grid grid;
    restore_placement(grid, input);
  });
  const int bits = 1 + static_cast<int>(input.size() % 31);
  std::vector<std::int32_t> samples(8 * input.size() / bits);
  unpack_samples(bytes_of(input).data(), bits, {reinterpret_cast<std::byte*>(samples.data()), PixelType::int32},
                 samples.size());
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
  unless_refused([&] { read_transform_parts(path); });
  if (ChainEntry(input).file.native().size() > input.size()) std::abort();
  for (const char* reader : {"JPEGImageIO", "BMPImageIO", "VTKImageIO", "MINCImageIO"})
    unless_refused([&] { require_whole_file(path, reader, {}); });
  parse_tiff_parts(input, ignore);
}

}  // namespace
}  // namespace voxflow

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  voxflow::parse_all({reinterpret_cast<const char*>(data), size});
  return 0;
}
