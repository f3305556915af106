#include "io/image/frames.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/files/input_watch.h"
#include "io/image/dicom/dicom_phases.h"
#include "io/image/dicom/dicom_volumes.h"
#include "io/image/formats.h"
#include "io/image/shear.h"
#include "io/image/to_float.h"
#include "io/image/voxel_block.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

PixelType value_type_of(const ImageHeader& header) {
  if (header.channels > 1 && header.whole_type) return *header.whole_type;
  return header.slope == 1 && header.intercept == 0 ? header.type : PixelType::float32;
}

/// Notes the type and the channels of a frame that is to be added.
void take_account_of(FrameSeries& series, const ImageHeader& header, const ReadOptions& options) {
  const bool is_first = series.frames.empty();
  const int compared = choice_for(header, options.channel).count_among(header.channels);
  if (!is_first && (header.channels != series.channels || compared != series.compared_channels))
    throw FileFault("has other channels ({}) than the frames before it ({})", header.channels, series.channels);
  series.type = is_first || value_type_of(header) == series.type ? value_type_of(header) : PixelType::float32;
  series.channels = header.channels;
  series.compared_channels = compared;
  series.is_colour = header.is_colour();
}

/// `header` describes the one frame that `load` gives.
FrameSource frame_source(const fs::path& path, std::string name, const ImageHeader& header, const ReadOptions& options,
                         std::function<Bytes()> load) {
  return {std::move(name), header.grid, header.stored_grid(), [path, header, options, load = std::move(load)] {
            return naming_file(path, [&] {
              return channels_from(header, load(), choice_for(header, options.channel), options.refuses_rounding);
            });
          }};
}

/// A shell's * puts frame10 before frame2.
void warn_of_alphabetical_order(const std::vector<fs::path>& paths, const Warn& warn) {
  const auto misplaced = std::ranges::adjacent_find(paths, [](const fs::path& first, const fs::path& second) {
    return strverscmp(first.c_str(), second.c_str()) > 0;
  });
  if (misplaced != paths.end() && std::ranges::is_sorted(paths)) {
    warn(fmt::format("{} comes before {}; frames are taken in the order given", misplaced[0].string(),
                     misplaced[1].string()));
  }
}

FrameSeries open_listed_frames(const std::vector<fs::path>& paths, const ReadOptions& options, const Warn& warn) {
  warn_of_alphabetical_order(paths, warn);
  // Reading a frame repeats what its header warns of.
  const Warn later = [](const std::string&) {};
  FrameSeries series;
  for (const fs::path& path : paths) {
    const InputWatch watch({path});
    const ImageHeader header = read_header(path, options, later);
    naming_file(path, [&] {
      if (header.frames > 1)
        throw FileFault("has {} frames; give one 4D file alone, or a list of volumes", header.frames);
      take_account_of(series, header, options);
    });
    series.frames.push_back({path.string(), header.grid, header.stored_grid(),
                             [=] { return watch.guard([&] { return read_channels(path, options, warn); }); }});
  }
  return series;
}

FrameSeries open_dicom_frames(const fs::path& path, const std::vector<fs::path>& files, const ReadOptions& options,
                              const Warn& warn) {
  const Warn once = warning_once(warn);
  const DicomPhases phases = find_dicom_phases(find_dicom_series(files, warn), options.series_uid, once);
  FrameSeries series{.time_step = phases.time_step};
  for (const auto& [name, slices] : phases.phases) {
    ImageFile image = without_shear(open_dicom_volumes({slices}, true, once), OnShear::interpolate, once);
    take_account_of(series, image.header, options);
    if (image.header.spacing_source == SpacingSource::none) {
      if (!options.spacing && series.frames.empty())
        warn("does not state its pixel spacing; 1 mm is assumed (see " + setting("spacing") + ")");
      image.header.grid.spacing = options.spacing.value_or(image.header.grid.spacing);
    }
    series.frames.push_back(
        frame_source(path, path.string() + ": " + name, image.header, options, std::move(image.load)));
  }
  return series;
}

FrameSeries open_frames_of_file(const fs::path& path, const ImageFile& image, const Grid& grid,
                                const ReadOptions& options, const fs::path& scratch_folder) {
  ImageHeader header = image.header;
  FrameSeries series;
  take_account_of(series, header, options);
  if (header.time_step > 0 && std::isfinite(header.time_step)) series.time_step = header.time_step;
  header.grid = grid;
  header.frames = 1;
  const auto loader = std::make_shared<FrameLoader>(image, scratch_folder);
  series.read_ahead = [path, loader] { naming_file(path, [&] { loader->start_unpacking(); }); };
  for (int frame = 0; frame < image.header.frames; ++frame)
    series.frames.push_back(
        frame_source(path, path.string(), header, options, [loader, frame] { return loader->load(frame); }));
  return series;
}

}  // namespace

FrameSeries open_frames(const std::vector<fs::path>& paths, const ReadOptions& options, const fs::path& scratch_folder,
                        const Warn& warn) {
  if (paths.size() != 1) return open_listed_frames(paths, options, warn);
  const fs::path& path = paths.front();
  const Warn warn_of_file = [=](const std::string& message) { warn(path.string() + ": " + message); };
  const std::vector<fs::path> dicom = naming_file(path, [&] { return dicom_files_at(path); });
  // read_grid gives the warnings of the header, which leaves those of loading.
  const Grid grid = dicom.empty() ? read_grid(path, options, warn) : Grid{};
  const auto is_open = std::make_shared<bool>(false);
  return naming_file(path, [&] {
    FrameSeries series;
    if (dicom.empty()) {
      const ImageFile image = open_image(path, options.series_uid, [=](const std::string& message) {
        if (*is_open) warn_of_file(message);
      });
      *is_open = true;
      series = open_frames_of_file(path, image, grid, options, scratch_folder);
    } else {
      series = open_dicom_frames(path, dicom, options, warn_of_file);
    }
    if (series.frames.size() < 2)
      throw FileFault("is one volume; a series is a 4D file, DICOM phases, or several volumes");
    return series;
  });
}

}  // namespace voxflow
