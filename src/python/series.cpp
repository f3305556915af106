#include "python/series.h"

#include "io/files/input_watch.h"
#include "jobs/transforms.h"
#include "python/choices.h"
#include "runtime/warm_jobs.h"
#include "series/track_series.h"

namespace voxflow {
namespace {

/// Nothing for None.
template <typename Parse>
auto parsed_keyword(nb::handle request, const char* keyword, const char* allowed, Parse parse) -> decltype(parse("")) {
  const auto text = attribute<std::optional<std::string>>(request, keyword);
  if (!text) return std::nullopt;
  if (const auto value = parse(*text)) return value;
  throw UsageError(std::string(keyword) + " is '" + *text + "', but must be " + allowed);
}

SeriesJob series_job_in(nb::handle request) {
  const bool as_float = attribute<bool>(request, "as_float");
  const auto frame_in = [&](const char* keyword) {
    return parsed_keyword(request, keyword, "a frame's number or 'mean'", parse_frame_choice);
  };
  SeriesJob job{.inputs = attribute<std::vector<std::filesystem::path>>(request, "paths"),
                .folder = text_in(request.attr("scratch")),
                .reading = {.series_uid = attribute<std::string>(request, "uid"),
                            .refuses_rounding = !as_float,
                            .channel = channel_in(request.attr("channel"))},
                .reference = frame_in("reference").value_or(FrameChoice{}),
                .tracking = {attribute<bool>(request, "frame_to_frame"), attribute<bool>(request, "independent")},
                .is_cyclic = attribute<bool>(request, "cyclic"),
                .smoothing = parsed_keyword(request, "smooth_time", "'auto' or a number of frames up to 1000",
                                            parse_time_smoothing),
                .time_step = attribute<std::optional<double>>(request, "time_step"),
                .drawn_on = frame_in("drawn_on"),
                .writes_fields = attribute<bool>(request, "needs_fields"),
                .writes_inverses = attribute<bool>(request, "inverse"),
                .correction = {interpolation_named(attribute<std::string>(request, "interpolation")),
                               as_float ? std::optional(PixelType::float32) : std::nullopt,
                               attribute<std::optional<double>>(request, "fill")},
                .report = text_in(request.attr("report")),
                .settings = settings_in(request.attr("settings"))};
  job.settings.affine_only = attribute<bool>(request, "affine_only");
  return settled(std::move(job), attribute<bool>(request, "has_drawings"));
}

FrameSeries frames_in(nb::handle frames) {
  FrameSeries series;
  for (const nb::handle placed : frames) {
    const Named<Image> image = image_in(placed);
    series.type = series.frames.empty() || image.type == series.type ? image.type : PixelType::float32;
    // In their own type, the corrected frames keep the digits that floats would round.
    series.frames.push_back({image.name, image.grid, image.grid, [image] {
                               return ChannelVolumes{as_volume(image), {}, padded(image)};
                             }});
  }
  return series;
}

/// The reference frame comes back from its correction as it was read.
Image in_type(const Image& image, PixelType type) {
  if (image.type == type) return image;
  ImageLayout layout = image;
  layout.type = type;
  Image converted = allocate_image(layout);
  copy_pixels(image.pixels(), converted.pixels(), image.values());
  return converted;
}

nb::tuple register_series(nb::handle context, nb::handle request, nb::handle keep) {
  const Call call(context);
  SeriesJob job = series_job_in(request);
  const FrameSeries series = job.inputs.empty() ? frames_in(request.attr("frames")) : Call::without_gil([&] {
    return open_frames(job.inputs, job.reading, job.folder, call.warn);
  });
  require_named_frames(job, series);
  job.reading.note = call.note;
  const auto mask = if_given(request.attr("mask"), image_in);
  SeriesExtras extras{.labels = if_given(request.attr("labels"), image_in)};
  if (mask) job.mask = mask->name;
  if (extras.labels) job.labels = extras.labels->name;

  const Grid& grid = series.frames[job.reference.frame].grid;
  const auto hand_over = [&](Device& device, const FrameResult& result) {
    const FrameMotion& motion = result.motion;
    const Grid& own = series.frames[result.frame].grid;
    std::optional<Image> field;
    std::optional<Image> back;
    if (job.writes_fields) field = as_field_on(device, {motion.forward}, grid);
    if (job.writes_inverses && motion.backward) back = as_field_on(device, {*motion.backward}, own);
    Image corrected = in_type(result.corrected.image, job.correction.type.value_or(series.type));
    corrected.grid = grid;
    const nb::gil_scoped_acquire acquired;
    keep(result.frame, grid_out(own), image_if_any(field), image_if_any(back), affine_out(motion.alignment),
         image_out(corrected), image_if_any(result.labels));
  };
  SeriesResult result;
  const auto track = [&](Device& device) {
    if (mask) extras.mask = as_volume(*mask);
    result = InputWatch(job.inputs).guard([&] {
      return track_series(device, job, series, extras, {call.warn, call.progress}, hand_over);
    });
  };
  call.on_device(track, series_test(job));
  const std::optional<double> time_step = job.time_step ? job.time_step : series.time_step;
  return nb::make_tuple(table_out(frame_table(result.rows, time_step)), time_step, image_if_any(result.mean),
                        nb::bytes(result.page.data(), result.page.size()));
}

}  // namespace

Settings settings_in(nb::handle settings) {
  const auto texts = nb::cast<std::map<std::string, std::string>>(settings);
  return settings_from({texts.begin(), texts.end()});
}

void define_series(nb::module_& module) { define(module, "series", register_series); }

}  // namespace voxflow
