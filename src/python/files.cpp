// Reading and writing, and what a NIfTI header in memory says.
#include <ranges>

#include "field/reorient.h"
#include "file_jobs/chain_jobs.h"
#include "file_jobs/convert_job.h"
#include "io/image/nifti/nifti_intents.h"
#include "io/image/write.h"
#include "io/transform/chain_file.h"
#include "python/call.h"
#include "python/choices.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

using IntentFields = std::tuple<int, std::string, float>;

template <typename Read>
auto read_unchanged(const std::vector<fs::path>& paths, Read read) {
  return Call::without_gil([&] { return InputWatch(paths).guard(read); });
}

nb::object image_from_file(nb::handle context, const fs::path& path, const std::string& uid, nb::handle spacing,
                           bool keeps_shear) {
  const Call call(context);
  ReadOptions reading{uid, spacing_in(spacing)};
  if (keeps_shear) reading.on_shear = OnShear::keep;
  return image_out(read_unchanged({path}, [&] { return read_image(path, reading, call.warn); }), path);
}

nb::list volumes_from_file(nb::handle context, const fs::path& path, nb::handle channel) {
  const Call call(context);
  const ReadOptions reading{.channel = channel_in(channel)};
  const ChannelVolumes first = read_unchanged({path}, [&] { return read_channels(path, reading, call.warn); });
  nb::list volumes;
  volumes.append(image_out(first, path));
  for (const Volume& volume : first.further) volumes.append(image_out(volume, path));
  return volumes;
}

nb::object grid_from_file(nb::handle context, const fs::path& path, bool keeps_shear) {
  const Call call(context);
  // The stored grid is asked for only after the file has given its warnings.
  const Warn silent = [](const std::string&) {};
  return grid_out(Call::without_gil(
      [&] { return keeps_shear ? read_stored_grid(path, {}, silent) : read_grid(path, {}, call.warn); }));
}

nb::object field_from_file(nb::handle context, const fs::path& path) {
  const Call call(context);
  return image_out(read_unchanged({path}, [&] { return read_field(path, call.warn); }), path);
}

nb::list chain_from_files(nb::handle context, const std::vector<fs::path>& paths) {
  const Call call(context);
  nb::list steps;
  for (const Transform& step : read_unchanged(paths, [&] { return read_chain(paths, call.warn); }))
    steps.append(transform_out(step, paths[0]));
  return steps;
}

void image_to_file(nb::handle context, nb::handle placed, const fs::path& path) {
  const Call call(context);
  Image image = image_in(placed);
  check_image_fits(path, image);
  Outputs outputs({path}, {});
  const Quantity wanted = output_quantity(image, path);
  if (can_reorient(image) && (wanted != image.quantity || image.measurement_frame != Mat3{})) {
    call.on_device(
        [&](Device& device) {
          image = apply_and_reorient(device, {}, image, image.grid, {Interpolation::Nearest}, wanted).image;
        },
        Interpolation::Nearest);
  }
  Call::without_gil([&] { write_image(outputs, path, image); });
  outputs.commit();
}

void bytes_to_file(nb::handle /*call*/, const nb::bytes& content, const fs::path& path) {
  Outputs outputs({path}, {});
  write_text(outputs, path, {content.c_str(), content.size()});
  outputs.commit();
}

Convention convention_named(const char* keyword, const std::string& name) {
  return chosen(keyword, name, parse_convention, conventions | std::views::transform(&ConventionTraits::name));
}

/// A convention that counts voxels reads the headers of the two images again, if they have files.
ConvertJob conversion(const fs::path& input, const fs::path& output, const std::optional<std::string>& from,
                      const std::string& to, nb::handle fixed, nb::handle moving) {
  ConvertJob job{.input = input, .output = output, .to = convention_named("to", to)};
  if (from) job.from = convention_named("from_", *from);
  const auto file_of = [](nb::handle grid) { return fs::path(grid.is_none() ? "" : text_in(grid.attr("file"))); };
  if (!output.empty()) refuse_overwriting_inputs({output}, {file_of(fixed), file_of(moving)});
  if (!fixed.is_none()) job.grids.fixed = grid_in(fixed, "fixed");
  if (!moving.is_none()) job.grids.moving = grid_in(moving, "moving");
  if (traits_of(job.to).counts_voxels() || traits_of(job.from.value_or(job.to)).counts_voxels()) {
    job.fixed = file_of(fixed);
    job.moving = file_of(moving);
  }
  return job;
}

nb::object transform_from_file(nb::handle context, const fs::path& path, const std::optional<std::string>& from,
                               nb::handle fixed, nb::handle moving) {
  const Call call(context);
  const ConvertJob job = conversion(path, {}, from, "itk", fixed, moving);
  return transform_out(read_unchanged({path}, [&] { return read_converted(job, call.warn); }), path);
}

void transform_to_file(nb::handle context, nb::handle step, nb::handle alignment, const fs::path& path,
                       const std::string& to, nb::handle fixed, nb::handle moving) {
  const Call call(context);
  const ConvertJob job = conversion({}, path, {}, to, fixed, moving);
  const GivenStep given(step);
  const std::optional<Affine> held = if_given(alignment, affine_in);
  Call::without_gil([&] { write_converted(job, given.checked(), held, call.warn); });
}

void convert_file(nb::handle context, const fs::path& path, const fs::path& output,
                  const std::optional<std::string>& from, const std::string& to, nb::handle fixed, nb::handle moving) {
  const Call call(context);
  const ConvertJob job = conversion(path, output, from, to, fixed, moving);
  Call::without_gil([&] { run_conversion(job, call.warn); });
}

NiftiIntent intent_in(const IntentFields& fields) {
  const auto& [code, name, parameter] = fields;
  return {code, name, parameter};
}

/// Its quantity, whether it is the lower triangle of a tensor, and whether its frames are channels.
std::tuple<nb::str, bool, bool> nifti_meaning(nb::handle placed, const IntentFields& intent) {
  const Image image = image_in(placed);
  ImageHeader header;
  static_cast<ImageLayout&>(header) = image;
  read_quantity(intent_in(intent), header);
  return {text_out(name_of(header.quantity)), header.tensor_rows == TensorRows::lower, header.frames != image.frames};
}

IntentFields nifti_intent(nb::handle placed) {
  const NiftiIntent intent = intent_of(image_in(placed));
  return {intent.code.value_or(0), intent.name, intent.parameter};
}

nb::object field_of_nifti(nb::handle /*call*/, nb::handle placed, const IntentFields& intent) {
  const Named<Image> image = image_in(placed);
  const VectorMeaning meaning = meaning_of(intent_in(intent));
  if (!meaning.finding.empty())
    throw DataError(image.name, "it holds " + meaning.finding + "; read its file with voxflow.read_transform");
  Field field = as_field(image);
  if (const Convention convention = meaning.candidates.front(); convention != Convention::itk)
    decode_vectors(field, traits_of(convention), {});
  return field.data.use_count() == 0 ? nb::borrow(placed) : image_out(field, image.name);
}

}  // namespace

void define_files(nb::module_& module) {
  define(module, "read_image", image_from_file);
  define(module, "read_volumes", volumes_from_file);
  define(module, "read_grid", grid_from_file);
  define(module, "read_field", field_from_file);
  define(module, "read_chain", chain_from_files);
  define(module, "read_transform", transform_from_file);
  define(module, "write_image", image_to_file);
  define(module, "write_bytes", bytes_to_file);
  define(module, "write_transform", transform_to_file);
  define(module, "convert_file", convert_file);
  define(module, "nifti_meaning", nifti_meaning);
  define(module, "nifti_intent", nifti_intent);
  define(module, "field_of_nifti", field_of_nifti);
}

}  // namespace voxflow
