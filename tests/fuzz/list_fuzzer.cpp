// Gives each input to the parsers of tables and point lists. What they accept must survive every output format.

#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>

#include "io/files/file_fault.h"
#include "io/points/point_formats.h"
#include "os/descriptor.h"

namespace voxflow {
namespace {

std::optional<PointList> points_in(std::string_view input) {
  const Descriptor file(memfd_create("input", 0), "cannot hold the input");
  file.write(std::as_bytes(std::span(input)));
  const std::filesystem::path path = "/proc/self/fd/" + std::to_string(file.number());
  for (const std::optional<Coordinates> coordinates : {std::optional(Coordinates::Lps), std::optional<Coordinates>()}) {
    try {
      return read_point_list(path, {coordinates, Grid()}, [](const std::string&) {});
    } catch (const UsageError&) {
      continue;
    } catch (const DataError&) {
      break;
    }
  }
  return std::nullopt;
}

void write_all(PointList list) {
  rename_axes(list, Coordinates::Lps);
  for (const char separator : {',', '\t', ' '}) point_table_text(list, separator);
  fcsv_text(list);
  if (!list.has_unplaced()) napari_text(list);
  std::vector<std::string> texts;
  if (!list.has_unplaced()) texts.push_back(elastix_points_text(list));
  try {
    texts.push_back(markups_text(list));
  } catch (const FileFault&) {
    // A label is not UTF-8.
  }
  for (const std::string& text : texts) {
    const std::optional<PointList> again = points_in(text);
    if (!again || again->points.size() != list.points.size()) std::abort();
    for (std::size_t i = 0; i < list.points.size(); ++i) {
      if (is_placed(again->points[i]) != is_placed(list.points[i])) std::abort();
      if (norm(again->points[i] - list.points[i]) > 1e-3) std::abort();
    }
  }
}

}  // namespace
}  // namespace voxflow

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chose the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto list = voxflow::points_in({reinterpret_cast<const char*>(data), size})) voxflow::write_all(*list);
  return 0;
}
