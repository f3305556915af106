// The template of many images.
#include "python/choices.h"
#include "python/series.h"
#include "runtime/warm_jobs.h"
#include "template/template_job.h"

namespace voxflow {
namespace {

nb::tuple build_template(nb::handle context, nb::handle request, nb::handle progress) {
  const Call call(context);
  TemplateJob job{
      .images = {},
      .folder = text_in(request.attr("folder")),
      .rounds = attribute<int>(request, "rounds"),
      .settings = settings_in(request.attr("settings")),
      .reading = {.spacing = spacing_in(request.attr("spacing")), .channel = channel_in(request.attr("channel"))},
      .subjects_at_once = attribute<std::optional<int>>(request, "jobs"),
      .device = call.device};
  for (const nb::handle image : request.attr("images")) job.images.emplace_back(text_in(image));
  const auto tell = [&](double share) {
    const nb::gil_scoped_acquire acquired;
    progress(share);
  };
  TemplateFindings findings;
  Call::without_gil([&] { with_driver([&] { findings = run_template(job, {call.warn, tell}).findings; }); });
  return nb::make_tuple(table_out(subjects_table(findings.subjects)), findings.preset);
}

}  // namespace

void define_templates(nb::module_& module) { define(module, "template", build_template); }

}  // namespace voxflow
