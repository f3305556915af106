#include "io/image/dicom/dicom_segmentation.h"

#include <fmt/format.h>

#include <set>

#include "io/image/dicom/dicom_helpers.h"
#include "io/image/dicom/dicom_stack.h"

namespace voxflow {
namespace {

struct SegmentSlice {
  int segment;
  int z;
  Pixels pixels;
};

/// Nothing if two claim one voxel.
std::optional<Bytes> segments_as_labels(const std::vector<SegmentSlice>& slices, const ImageHeader& header,
                                        bool is_binary) {
  const std::size_t area = header.grid.voxels() / header.grid.size[2];
  Bytes labels(header.bytes());
  std::vector<float> values(area);
  std::vector<float> earlier(area);
  for (const SegmentSlice& slice : slices) {
    const Pixels target = Pixels{labels.data(), header.type}.from(slice.z * area);
    convert_to_floats(slice.pixels, 1, 0, values);
    convert_to_floats(target, 1, 0, earlier);
    for (std::size_t at = 0; at < area; ++at) {
      if (values[at] == 0) continue;
      const float label = is_binary ? static_cast<float>(slice.segment) : values[at];
      if (earlier[at] != 0 && earlier[at] != label) return std::nullopt;
      store_pixel(label, target, at);
    }
  }
  return labels;
}

Bytes segments_as_channels(const std::vector<SegmentSlice>& slices, const ImageHeader& header,
                           const std::set<int>& segments) {
  const std::size_t area = header.grid.voxels() / header.grid.size[2];
  Bytes voxels(header.bytes());
  for (const SegmentSlice& slice : slices) {
    const auto channel = static_cast<int>(std::distance(segments.begin(), segments.find(slice.segment)));
    copy_pixels(slice.pixels, header.volume_in(voxels.data(), 0, channel).from(slice.z * area), area);
  }
  return voxels;
}

}  // namespace

ImageFile open_dicom_segmentation(const DicomSeries& series, bool names_files, const Warn& warn) {
  const DicomStack stack = stack_sparse_slices(series);
  std::vector<DicomPixels> pixels(series.size());
  for_each_with_helper(series.size(), [&](HelperProcess& helper, std::size_t at) {
    on_one_of(names_files, series[at].path, [&] { pixels[at] = read_dicom_pixels(helper, series[at]); });
  });
  std::vector<SegmentSlice> slices;
  std::set<int> segments;
  std::set<std::pair<int, int>> taken;
  for (std::size_t at = 0; at < series.size(); ++at) {
    const DicomFile& file = series[at];
    const Pixels all{pixels[at].values.data(), pixels[at].type};
    for (std::size_t index = 0; index < file.frames.size(); ++index) {
      const DicomFrame& frame = file.frames[index];
      const int z = stack.slices[at][index];
      if (!taken.emplace(frame.segment, z).second) {
        throw FileFault("has segment {} twice in one slice, as several times or files do; name a file with one of them",
                        frame.segment);
      }
      slices.push_back({frame.segment, z, all.from(std::size_t{1} * frame.number * file.columns * file.rows)});
      segments.insert(frame.segment);
    }
  }
  ImageHeader header;
  header.grid = stack.grid;
  header.type = *segments.rbegin() > UINT8_MAX ? PixelType::uint16 : pixels[0].type;
  header.quantity = Quantity::scalars;
  if (!series[0].frames[0].spacing) header.spacing_source = SpacingSource::none;
  const bool is_binary = series[0].segmentation == "BINARY";
  std::optional<Bytes> voxels;
  if (is_binary || segments.size() == 1) voxels = segments_as_labels(slices, header, is_binary);
  if (!voxels) {
    header.channels = static_cast<int>(segments.size());
    header.interleaved = false;
    voxels = segments_as_channels(slices, header, segments);
    warn(fmt::format("its segments {}, so each is a channel, in the order {}", is_binary ? "overlap" : "are fractional",
                     fmt::join(segments, ", ")));
  }
  return {header, [all = *voxels] { return all; }};
}

}  // namespace voxflow
