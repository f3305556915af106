#include "file_jobs/pair_inputs.h"

#include <fmt/core.h>

#include <future>

#include "core/text/spelling.h"
#include "file_jobs/measure_inputs.h"
#include "file_jobs/pair_job.h"
#include "io/files/file_fault.h"
#include "io/image/to_float.h"

namespace voxflow {
namespace {

struct FilesToCompare : ChannelFiles {
  ReadOptions fixed_reading;
  ReadOptions moving_reading;
};

/// A series UID belongs to the first pair alone.
std::vector<FilesToCompare> files_to_compare(const PairJob& job) {
  std::vector<FilesToCompare> pairs{{{job.fixed, job.moving}, job.fixed_reading, job.moving_reading}};
  const ReadOptions other{.spacing = job.fixed_reading.spacing, .channel = job.fixed_reading.channel};
  for (const ChannelFiles& files : job.further_channels) pairs.push_back({files, other, other});
  return pairs;
}

void require_as_many_channels(const ChannelFiles& files, std::size_t fixed, std::size_t moving) {
  if (fixed == moving) return;
  throw DataError(fmt::format("{} and {}: have {} and {} channel(s) to compare; choose one with {}",
                              files.fixed.string(), files.moving.string(), fixed, moving, setting("channel")));
}

int compared_channels(const std::filesystem::path& path, const ImageHeader& header, const ReadOptions& reading) {
  return naming_file(path, [&] { return choice_for(header, reading.channel).count_among(header.channels); });
}

}  // namespace

PairInputs read_pair(const PairJob& job, const Warn& warn) {
  PairInputs inputs{{}, {{}, {job.fixed_mask, job.moving_mask}, job.start}};
  Pair& pair = inputs.pair;
  std::vector<Channel>& channels = pair.further_channels;
  for (const FilesToCompare& files : files_to_compare(job)) {
    auto reading =
        std::async(std::launch::async, [&] { return read_channels(files.moving, files.moving_reading, warn); });
    const ChannelVolumes fixed = read_channels(files.fixed, files.fixed_reading, warn);
    const ChannelVolumes moving = reading.get();
    require_as_many_channels(files, 1 + fixed.further.size(), 1 + moving.further.size());
    if (channels.empty() && !job.warped.empty()) inputs.all_channels = moving.whole;
    channels.push_back({fixed, moving, files.weight});
    for (std::size_t at = 0; at < fixed.further.size(); ++at)
      channels.push_back({fixed.further[at], moving.further[at], files.weight});
    inputs.names.channels.resize(channels.size(), {files.fixed, files.moving});
  }
  pair.fixed = channels[0].fixed;
  pair.moving = channels[0].moving;
  channels.erase(channels.begin());
  const ReadOptions of_masks{.spacing = job.fixed_reading.spacing};
  if (!job.fixed_mask.empty()) pair.fixed_mask = read_volume(job.fixed_mask, of_masks, warn);
  if (!job.moving_mask.empty()) pair.moving_mask = read_volume(job.moving_mask, of_masks, warn);
  if (!job.start.empty()) pair.start = as_start(read_as_one_on(job.start, pair.fixed.grid, "the fixed volume", warn));
  pair.guidance = read_guidance(job, warn);
  return inputs;
}

PairHeaders read_pair_headers(const PairJob& job, const Warn& warn) {
  std::vector<Grid> grids;
  ImageLayout first_moving;
  for (const FilesToCompare& files : files_to_compare(job)) {
    const ImageHeader fixed = read_header(files.fixed, files.fixed_reading, warn);
    const ImageHeader moving = read_header(files.moving, files.moving_reading, warn);
    const int count = compared_channels(files.fixed, fixed, files.fixed_reading);
    require_as_many_channels(files, count, compared_channels(files.moving, moving, files.moving_reading));
    if (grids.empty()) first_moving = moving;
    for (int channel = 0; channel < count; ++channel) grids.insert(grids.end(), {fixed.grid, moving.grid});
  }
  JobShape shape{grids[0], grids[1]};
  shape.further_volumes.assign(grids.begin() + 2, grids.end());
  return {shape, first_moving};
}

}  // namespace voxflow
