#include "io/image/dicom/dicom_volumes.h"

#include <algorithm>
#include <cmath>

#include "core/geometry/same_grid.h"
#include "io/image/dicom/dicom_helpers.h"
#include "io/image/dicom/dicom_stack.h"

namespace voxflow {
namespace {

/// The first file's value stands for all, since slices may be scaled differently.
std::optional<float> declared_padding(const DicomFile& file) {
  if (file.modality != "CT" || !file.padding) return std::nullopt;
  return file.frames[0].slope * (*file.padding)[0] + file.frames[0].intercept;
}

/// The pixels' own type, or int16 if an offset makes them signed. Nothing if they are scaled.
std::optional<PixelType> whole_type_of(const DicomSeries& series) {
  std::optional<PixelType> type = series[0].small_type;
  for (const DicomFile& file : series) {
    if (!file.small_type || file.small_type != series[0].small_type) return std::nullopt;
    for (const DicomFrame& frame : file.frames) {
      if (frame.slope != 1 || frame.intercept != std::rint(frame.intercept)) return std::nullopt;
      if (frame.intercept != 0) type = PixelType::int16;
    }
  }
  return type;
}

template <typename Real>
void place_frames(const DicomFile& file, DicomPixels pixels, const std::vector<std::size_t>& slices,
                  std::optional<float> padding, Real* volume) {
  const std::size_t area = std::size_t{1} * file.columns * file.rows * file.channels;
  for (std::size_t index = 0; index < file.frames.size(); ++index) {
    const DicomFrame& frame = file.frames[index];
    const std::span<Real> slice(volume + slices[index] * area, area);
    const Pixels stored = Pixels{pixels.values.data(), pixels.type}.from(frame.number * area);
    const auto rescaled = [&](double value) { return static_cast<Real>(frame.slope * value + frame.intercept); };
    visit_pixel_type(stored.type, [&]<typename Pixel>(Pixel) {
      for (std::size_t at = 0; at < area; ++at) slice[at] = rescaled(static_cast<double>(stored.get<Pixel>(at)));
    });
    if (!padding || !file.padding) continue;
    const std::pair<Real, Real> range = std::minmax({rescaled((*file.padding)[0]), rescaled((*file.padding)[1])});
    std::replace_if(
        slice.begin(), slice.end(), [=](Real value) { return value >= range.first && value <= range.second; },
        *padding);
  }
}

/// Each file once, however many volumes it has a share in.
struct PlacedFiles {
  DicomSeries files;
  std::vector<std::vector<std::size_t>> slices;  ///< Of each frame of each file, counted through all volumes.
  std::map<std::filesystem::path, std::size_t> places;

  void add(const DicomFile& file, const std::vector<int>& heights, std::size_t first_slice) {
    const auto [place, is_new] = places.emplace(file.path, files.size());
    if (is_new) {
      files.emplace_back(file).frames.clear();
      slices.emplace_back();
    }
    std::ranges::copy(file.frames, back_inserter(files[place->second].frames));
    for (const int z : heights) slices[place->second].push_back(first_slice + z);
  }
};

}  // namespace

ImageFile open_dicom_volumes(const std::vector<DicomSeries>& volumes, bool names_files, const Warn& warn) {
  const DicomFile& first = volumes.front().front();
  ImageHeader header;
  header.frames = checked_extent(std::ssize(volumes));
  header.channels = first.channels;
  PlacedFiles placed;
  for (std::size_t frame = 0; frame < volumes.size(); ++frame) {
    const DicomSeries& series = volumes[frame];
    if (std::ranges::any_of(series, [](const DicomFile& file) { return file.tiles[0] == 0; })) {
      throw FileFault(
          "holds mosaics (slices tiled in one image) in a layout that is not supported; convert them with dcm2niix");
    }
    const DicomStack stack = stack_slices(series, warn);
    if (frame == 0) header.grid = stack.grid;
    if (!grid_difference(stack.grid, header.grid).empty() || series[0].channels != header.channels) {
      throw FileFault("its frames differ in grid or colour, as {} and {} do; put each in a folder of its own",
                      first.path.filename().string(), series[0].path.filename().string());
    }
    for (std::size_t at = 0; at < series.size(); ++at)
      placed.add(series[at], stack.slices[at], frame * header.grid.size[2]);
  }
  header.states_colour = header.channels == 3;
  if (header.channels > 1) header.quantity = Quantity::scalars;
  if (std::ranges::any_of(placed.files, &DicomFile::needs_doubles)) header.type = PixelType::float64;
  header.padding = declared_padding(first);
  header.whole_type = whole_type_of(placed.files);
  if (!first.frames[0].spacing) header.spacing_source = SpacingSource::none;
  return {header, [placed, header, size = header.bytes(), names_files] {
            Bytes voxels(size);
            for_each_with_helper(placed.files.size(), [&](HelperProcess& helper, std::size_t at) {
              const DicomFile& file = placed.files[at];
              const auto place = [&](auto* values) {
                place_frames(file, read_dicom_pixels(helper, file), placed.slices[at], header.padding, values);
              };
              on_one_of(names_files, file.path, [&] {
                header.type == PixelType::float64 ? place(reinterpret_cast<double*>(voxels.data()))
                                                  : place(reinterpret_cast<float*>(voxels.data()));
              });
            });
            return voxels;
          }};
}

}  // namespace voxflow
