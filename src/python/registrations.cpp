// One pair and its pictures, and a batch.
#include <ranges>

#include "batch/batch_job.h"
#include "core/text/text.h"
#include "field/measure/label_map.h"
#include "python/choices.h"
#include "python/given_guidance.h"
#include "python/series.h"
#include "report/html_report.h"
#include "report/preview.h"
#include "runtime/warm_jobs.h"
#include "solver/memory/memory_plan.h"

namespace voxflow {
namespace {

struct GivenChannel {
  Named<Image> fixed;
  Named<Image> moving;
  double weight;
};

/// The images of a pair, before their values are looked at.
struct GivenPair {
  GivenPair(nb::handle triples, nb::handle two_masks, nb::handle step)
      : masks{if_given(two_masks[0], image_in), if_given(two_masks[1], image_in)},
        start(if_given(step, [](nb::handle given) { return GivenStep(given); })) {
    for (const nb::handle each : triples)
      channels.push_back({image_in(each[0]), image_in(each[1]), nb::cast<double>(each[2])});
  }

  PairNames names() const {
    PairNames all{{}, {masks[0] ? masks[0]->name : "", masks[1] ? masks[1]->name : ""}};
    for (const GivenChannel& channel : channels) all.channels.push_back({channel.fixed.name, channel.moving.name});
    return all;
  }

  Pair checked() const {
    Pair pair{as_volume(channels[0].fixed), as_volume(channels[0].moving)};
    if (masks[0]) pair.fixed_mask = as_volume(*masks[0]);
    if (masks[1]) pair.moving_mask = as_volume(*masks[1]);
    for (const auto& [fixed, moving, weight] : std::span(channels).subspan(1))
      pair.further_channels.push_back({as_volume(fixed), as_volume(moving), weight});
    if (start) pair.start = as_start(start->checked());
    return pair;
  }

  std::vector<GivenChannel> channels;
  std::array<std::optional<Named<Image>>, 2> masks;
  std::optional<GivenStep> start;
};

nb::tuple register_images(nb::handle context, nb::handle channels, nb::handle masks, nb::handle start,
                          nb::handle guides, nb::handle texts, bool affine_only, bool wants_inverse,
                          bool wants_confidence, bool wants_energies, const nb::list& earlier_warnings) {
  const Call call(context);
  const GivenPair given(channels, masks, start);
  std::vector<std::string> doubts;
  for (const nb::handle warning : earlier_warnings) doubts.push_back(text_in(warning));
  const GivenGuidance guidance(guides, [&](const std::string& warning) { call.warn(doubts.emplace_back(warning)); });
  Settings settings = settings_in(texts);
  settings.affine_only = affine_only;
  auto [found, report] = Call::without_gil([&] {
    Pair pair = given.checked();
    pair.guidance = guidance.checked();
    return register_in_memory(call.device, pair, given.names(), settings,
                              {.inverse = wants_inverse, .energies = wants_energies, .confidence = wants_confidence},
                              call.progress);
  });
  for (const std::string& warning : report.warnings) call.warn(warning);
  report.warnings.insert(report.warnings.begin(), doubts.begin(), doubts.end());
  for (int side = 0; side < 2; ++side) {
    const std::string file = text_in(channels[0][side].attr("grid").attr("file"));
    if (!file.empty()) report.files.emplace_back(side == 0 ? "fixed" : "moving", given.names().channels[0][side]);
  }
  return nb::make_tuple(image_out(found.field), image_if_any(found.inverse), image_if_any(found.confidence),
                        std::move(report));
}

/// The least device memory in which such a pair is solved in one piece.
std::size_t whole_device_bytes(nb::handle context, nb::handle fixed, nb::handle moving, nb::handle texts) {
  const JobShape shape{grid_in(fixed, "fixed"), grid_in(moving, "moving")};
  const Options options = settings_in(texts).options();
  std::size_t bytes = 0;
  Call(context).on_device([&](Device& device) { bytes = plan_memory(device, shape, options, {}).whole_device_bytes; },
                          test_scope(options));
  return bytes;
}

nb::bytes draw_result(nb::handle context, const RunReport& report, nb::handle fixed, nb::handle moving,
                      nb::handle field, nb::handle confidence, nb::handle labels, bool is_page) {
  const Call call(context);
  const std::array images{image_in(fixed), image_in(moving), image_in(field)};
  const std::optional<Named<Image>> errors = if_given(confidence, image_in);
  std::vector<Named<Image>> label_maps;
  for (const nb::handle each : labels) label_maps.push_back(image_in(each));
  const std::string content = Call::without_gil([&] {
    const Field vectors = as_field(images[2]);
    std::optional<std::array<Image, 2>> outlined;
    if (!label_maps.empty())
      outlined = {image_of_ids(as_labels(label_maps[0])), image_of_ids(as_labels(label_maps[1]))};
    const std::vector<SliceStack> stacks =
        cut_slices({.fixed = as_volume(images[0]),
                    .moving = as_volume(images[1]),
                    .field = vectors,
                    .jacobian = jacobian_in_memory(call.device, vectors),
                    .alignment = report.summary.alignment,
                    .confidence = errors ? std::optional(Volume(*errors)) : std::nullopt,
                    .labels = outlined});
    return is_page ? to_html(report, stacks, {}) : to_png(draw_preview(report, stacks));
  });
  return nb::bytes(content.data(), content.size());
}

std::optional<RowOutput> parse_row_output(std::string_view name) {
  const auto* const found = std::ranges::find(optional_row_outputs, name, &RowOutput::name);
  return found == optional_row_outputs.end() ? std::nullopt : std::optional(*found);
}

nb::list register_batch(nb::handle context, nb::handle request, nb::handle row_ended) {
  const Call call(context);
  const auto [number, count] = attribute<std::array<int, 2>>(request, "shard");
  BatchJob job{.manifest = text_in(request.attr("manifest")),
               .folder = text_in(request.attr("folder")),
               .defaults = {settings_in(request.attr("settings")), coordinates_in(request.attr("coordinates")),
                            spacing_in(request.attr("spacing")), channel_in(request.attr("channel"))},
               .shard = {number, count},
               .rows_at_once = attribute<std::optional<int>>(request, "jobs"),
               .device = call.device};
  for (const nb::handle name : request.attr("outputs")) {
    job.further_outputs.push_back(chosen("also", text_in(name), parse_row_output,
                                         optional_row_outputs | std::views::transform(&RowOutput::name)));
  }
  const auto tell = [&](const std::string&, const RowRecord&, std::size_t ended, std::size_t due) {
    const nb::gil_scoped_acquire acquired;
    row_ended(static_cast<double>(ended) / static_cast<double>(due));
  };
  BatchTally tally;
  Call::without_gil([&] { with_driver([&] { tally = run_batch(job, {call.warn, tell, call.note}); }); });
  return table_out(tally.table);
}

}  // namespace

void define_registrations(nb::module_& module) {
  nb::class_<RunReport>(module, "RunReport").def("json", [](const RunReport& report) { return to_json(report); });
  define(module, "register", register_images);
  define(module, "whole_device_bytes", whole_device_bytes);
  define(module, "draw", draw_result);
  define_series(module);
  define(module, "batch", register_batch);
}

}  // namespace voxflow
