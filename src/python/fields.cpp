// What one does with a field: apply, compose, invert and measure.
#include "core/text/spelling.h"
#include "field/compose.h"
#include "file_jobs/measure_jobs.h"
#include "file_jobs/strain_image.h"
#include "io/points/landmark_pairs.h"
#include "io/transform/held_alignment.h"
#include "io/vtk/vtk_image.h"
#include "jobs/derivatives.h"
#include "jobs/evaluate.h"
#include "jobs/label_statistics.h"
#include "jobs/transforms.h"
#include "python/choices.h"
#include "runtime/warm_jobs.h"
#include "solver/options/presets.h"

namespace voxflow {
namespace {

bool image_holds_vectors(nb::handle placed) { return image_in(placed).holds_vectors(); }

bool field_holds_alignment(nb::handle placed, nb::handle own_alignment, nb::handle matrix) {
  const Field field = as_field(image_in(placed));
  const std::string remark = own_alignment.is_none() ? "" : alignment_remark(field, affine_in(own_alignment));
  return holds_alignment(field, remark, affine_in(matrix));
}

nb::object warp_image(nb::handle context, nb::handle chain, nb::handle placed, nb::handle reference,
                      const std::optional<std::string>& interpolation, std::optional<double> fill, bool as_float,
                      const std::optional<std::string>& quantity, bool advises, bool preserves_mass) {
  const Call call(context);
  const GivenChain given(chain);
  const std::optional<Grid> grid = reference_in(reference);
  Named<Image> image = image_in(placed);
  if (quantity)
    state_quantity(image, chosen("quantity", *quantity, parse_quantity, std::span(quantity_names).subspan(1)));
  ApplyOptions options{.interpolation = interpolation_named(interpolation.value_or("linear")), .fill = fill};
  if (as_float) options.type = PixelType::float32;
  return image_out(Call::without_gil([&] {
    const Named<Chain> steps = given.checked();
    if (!interpolation && !preserves_mass) options.interpolation = default_interpolation(image, call.warn);
    if (advises) warn_of_input(image, options, call.warn);
    return warp_in_memory(call.device, padded(image), steps, output_grid(steps, grid), options, call.warn, call.note,
                          preserves_mass);
  }));
}

nb::object composed_field(nb::handle context, nb::handle chain, nb::handle reference) {
  const Call call(context);
  const GivenChain given(chain);
  const std::optional<Grid> chosen_grid = reference_in(reference);
  Field field;
  call.on_device(
      [&](Device& device) {
        const Named<Chain> steps = given.checked();
        const Grid grid = output_grid(steps, chosen_grid);
        check_coverage(steps, grid, call.warn);
        field = compose_chain(device, steps, grid);
      },
      FieldWork::Compose);
  return image_out(field, given.name);
}

nb::object inverted_field(nb::handle context, nb::handle chain, nb::handle reference) {
  const Call call(context);
  const GivenChain given(chain);
  const std::optional<Grid> grid = reference_in(reference);
  Field field;
  call.on_device([&](Device& device) { field = invert_chain(device, given.checked(), grid, call.warn); },
                 FieldWork::Invert);
  return image_out(field);
}

nb::tuple moved_points(nb::handle context, nb::handle chain, nb::handle points, bool from_fixed, nb::handle output) {
  const Call call(context);
  const GivenChain given(chain);
  const Chain steps = Call::without_gil([&] { return given.checked(); });
  PointList list = point_list_in(points, slice_to_move_in(steps, from_fixed), from_fixed, call.warn);
  list.points = Call::without_gil([&] { return move_points(steps, {list.points, list.file}, from_fixed, call.warn); });
  if (!output.is_none()) {
    // A field that is too large to pass has moved them already.
    if (!output.attr("values").is_none()) list.points = points_in(output.attr("values"));
    const std::filesystem::path path = text_in(output.attr("name"));
    const PointWriting writing{coordinates_in(output.attr("coordinates")), reference_in(output.attr("grid")),
                               setting(from_fixed ? "moving" : "fixed")};
    auto inputs = attribute<std::vector<std::filesystem::path>>(chain, "files");
    inputs.push_back(list.file);
    Outputs outputs({path}, inputs);
    write_point_list(outputs, path, list, writing, call.warn);
    outputs.commit();
  }
  return nb::make_tuple(points_out(list.points), text_out(name_of(list.coordinates)));
}

/// What it returns needs no GIL.
std::function<DerivativeInputs()> derivative_in(nb::handle inputs) {
  return [field = image_in(inputs.attr("field")), removes_affine = attribute<bool>(inputs, "removes_affine"),
          affine = if_given(inputs.attr("affine"), affine_in), window = attribute<double>(inputs, "window"),
          gauge = attribute<double>(inputs, "gauge"), labels = if_given(inputs.attr("labels"), image_in)] {
    DerivativeInputs checked{as_field(field), removes_affine, {}, window, gauge};
    if (affine) checked.affine = {*affine, "remove_affine"};
    if (labels) checked.labels = as_labels(*labels);
    return checked;
  };
}

nb::tuple jacobian_map(nb::handle context, nb::handle inputs, bool log) {
  const Call call(context);
  const auto checked = derivative_in(inputs);
  std::pair<Volume, MeasureTable> found;
  // The determinants show any fold by themselves, but a logarithm's NaN would not say why.
  call.on_device([&](Device& device) { found = measure_jacobian(device, checked(), log, log ? call.warn : call.note); },
                 FieldWork::Jacobian);
  return nb::make_tuple(image_out(found.first), table_out(found.second));
}

nb::tuple strain_maps(nb::handle context, nb::handle inputs, bool is_small, const std::vector<std::int64_t>& myocardium,
                      const std::optional<std::filesystem::path>& vtk) {
  const Call call(context);
  const auto checked = derivative_in(inputs);
  std::optional<Outputs> outputs;
  if (vtk) {
    if (!has_vtk_image_name(*vtk)) throw UsageError(vtk->string() + ": the name must end in .vti");
    outputs.emplace(FileList{*vtk}, FileList{});
  }
  const StrainRequest request{is_small ? StrainTensor::Small : StrainTensor::GreenLagrange, myocardium,
                              vtk.has_value()};
  MeasuredStrain found;
  call.on_device([&](Device& device) { found = measure_strain(device, checked(), request, call.warn); },
                 vtk ? FieldWork::StrainAndJacobian : FieldWork::Strain);
  if (outputs) {
    Call::without_gil([&] { write_strain_image(*outputs, *vtk, found); });
    outputs->commit();
  }
  return nb::make_tuple(image_out(found.tensor), image_out(found.principal), image_out(found.magnitude),
                        table_out(found.table), found.cylindrical ? image_out(*found.cylindrical) : nb::none(),
                        found.axis ? points_out({found.axis->point, found.axis->direction}) : nb::none());
}

nb::list statistics_table(nb::handle context, nb::handle label_map, nb::handle placed,
                          const std::vector<double>& percents) {
  const Call call(context);
  const Named<Image> labels = image_in(label_map);
  if (placed.is_none()) return table_out(Call::without_gil([&] { return label_volumes(as_labels(labels)); }));
  const Named<Image> image = image_in(placed);
  MeasureTable table;
  call.on_device(
      [&](Device& device) { table = label_statistics(device, as_labels(labels), padded(image), percents, call.warn); },
      Interpolation::Linear);
  return table_out(table);
}

std::array<Named<Image>, 2> image_pair_in(nb::handle pair) { return {image_in(pair[0]), image_in(pair[1])}; }

std::string evaluation_json(nb::handle context, nb::handle chain, nb::handle fixed_grid, nb::handle image_pair,
                            nb::handle point_pair, nb::handle label_pair, nb::handle way_back, nb::handle region,
                            const std::optional<std::string>& preset_name) {
  const Call call(context);
  Evaluation found;
  const Warn warn = [&](const std::string& warning) { call.warn(found.warnings.emplace_back(warning)); };
  const GivenChain given(chain);
  EvaluateInputs inputs{.chain = Call::without_gil([&] { return given.checked(); }),
                        .fixed_grid = reference_in(fixed_grid)};
  if (preset_name) inputs.options = preset(*preset_name);
  if (!point_pair.is_none()) {
    const PointList first = point_list_in(point_pair[0], slice_of(inputs.chain, true), true, warn);
    const PointList second = point_list_in(point_pair[1], slice_of(inputs.chain, false), false, warn);
    inputs.points = {pair_landmarks(first, second, warn), first.file};
  }
  const auto images = if_given(image_pair, image_pair_in);
  const auto labels = if_given(label_pair, image_pair_in);
  const auto back = if_given(way_back, [](nb::handle steps) { return GivenChain(steps); });
  const auto mask = if_given(region, image_in);
  call.on_device(
      [&](Device& device) {
        if (images) inputs.images = {as_volume((*images)[0]), as_volume((*images)[1])};
        if (labels) inputs.labels = {as_labels((*labels)[0]), as_labels((*labels)[1])};
        if (back) inputs.inverse = back->checked();
        if (mask) inputs.mask = as_labels(*mask);
        found.figures = evaluate(device, inputs, warn);
      },
      labels ? DeviceTest(Interpolation::Nearest) : FieldWork::Jacobian);
  return format_evaluation(found, TableFormat::Json);
}

nb::object average_image(nb::handle context, const nb::list& sources, const std::vector<double>& weights, bool is_sum,
                         bool votes, nb::handle reference, nb::handle target, nb::handle atlases) {
  const Call call(context);
  AverageJob job{{}, "the average", {weights, is_sum ? Total::Sum : Total::Mean, votes}};
  std::vector<Named<Image>> images;
  AverageInputs inputs{job.options,
                       {},
                       [&](std::size_t at) { return padded(images[at]); },
                       [&](std::size_t at) { return Chain{Field(as_field(images[at]))}; }};
  inputs.reference = reference_in(reference);
  if (nb::try_cast(sources, job.inputs)) {
    inputs = Call::without_gil([&] { return open_average_inputs(job, inputs.reference, call.warn); });
  } else {
    for (const nb::handle placed : sources) images.push_back(image_in(placed));
    for (const Named<Image>& image : images) inputs.layouts.push_back({image, image.name});
  }
  // Those in files are read one at a time.
  std::vector<Named<Image>> atlas_images;
  if (!nb::try_cast(atlases, job.atlases)) {
    for (const nb::handle placed : atlases) atlas_images.push_back(image_in(placed));
  }
  const auto atlas = [&](std::size_t at) {
    if (!atlas_images.empty()) return as_volume(atlas_images[at]);
    return Named<Volume>{read_volume(job.atlases[at], {}, call.warn), job.atlases[at]};
  };
  if (!target.is_none()) inputs.fusion = Fusion{as_volume(image_in(target)), atlas};
  Image result;
  call.on_device([&](Device& device) { result = average_of(device, inputs, call.warn); },
                 votes ? Interpolation::Nearest : Interpolation::Linear);
  return image_out(result);
}

}  // namespace

void define_fields(nb::module_& module) {
  define(module, "holds_vectors", image_holds_vectors);
  define(module, "holds_alignment", field_holds_alignment);
  define(module, "warp", warp_image);
  define(module, "compose", composed_field);
  define(module, "invert", inverted_field);
  define(module, "move_points", moved_points);
  define(module, "jacobian", jacobian_map);
  define(module, "strain", strain_maps);
  define(module, "stats", statistics_table);
  define(module, "evaluate", evaluation_json);
  define(module, "average", average_image);
}

}  // namespace voxflow
