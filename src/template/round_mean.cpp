#include "template/round_mean.h"

#include "core/geometry/closest_affine.h"
#include "core/parallel.h"
#include "field/compose.h"
#include "field/invert.h"
#include "field/jacobian.h"
#include "field/measure/average.h"
#include "io/transform/vector_space.h"
#include "solver/pyramid/levels.h"
#include "template/in_order.h"
#include "template/template_grid.h"

namespace voxflow {
namespace {

// These two are on the IntensityScale.
constexpr float dimmest_foreground = 0.2F;
/// A spline rings around a stripped brain, whose background should stay one value.
constexpr float dimmest_kept = 0.002F;

/// Warping is mostly copying on the host. So a GPU with room to spare gets several queues.
std::vector<DeviceInfo> queues_on(const std::vector<DeviceInfo>& devices, const TemplateJob& job,
                                  const std::vector<Subject>& subjects) {
  constexpr std::size_t most_queues = 3;
  constexpr std::size_t ample_bytes_for_voxel = 400;
  constexpr std::size_t ample_bytes_for_driver = std::size_t{2} << 30;
  std::size_t voxels = 0;
  for (const Subject& subject : subjects) voxels = std::max(voxels, subject.survey.grid.voxels());
  std::vector<DeviceInfo> queues = devices;
  for (std::size_t count = 2; count <= most_queues && !job.device.max_memory && voxels > run_length; ++count) {
    std::ranges::copy_if(devices, std::back_inserter(queues), [&](const DeviceInfo& device) {
      return device.is_gpu && count * (ample_bytes_for_voxel * voxels + ample_bytes_for_driver) <= device.memory_bytes;
    });
  }
  return queues;
}

/// For each subject, a turn about `center` that makes it face as all do on average. None if they face nearly one way.
/// The plain mean of far turns would shrink the template, and for a prone and a supine scan to nothing.
std::optional<std::vector<Affine>> undoing_turns(const std::vector<RoundRow>& rows, const Vec3& center) {
  constexpr double least_kept_volume = 0.94;
  constexpr double most_degrees = 45;
  constexpr double least_volume_with_a_direction = 0.1;
  Mat3 mean = 0 * Mat3{};
  for (const RoundRow& row : rows)
    mean = mean + (1.0 / static_cast<double>(rows.size())) * polar_factor(row.alignment.linear);
  const Mat3 facing = determinant(mean) > least_volume_with_a_direction ? polar_factor(mean) : Mat3{};
  std::vector<Affine> turns;
  for (const RoundRow& row : rows) {
    const Mat3 turn = facing * transpose(polar_factor(row.alignment.linear));
    turns.push_back({turn, row.alignment(center) - turn * row.alignment(center)});
  }
  const auto is_slight = [](const Affine& turn) { return degrees_of_turn(turn.linear) <= most_degrees; };
  if (determinant(mean) >= least_kept_volume && std::ranges::all_of(turns, is_slight)) return std::nullopt;
  return turns;
}

/// A sample of a template's voxels that are not background.
class Foreground {
 public:
  explicit Foreground(const Volume& image) : grid_(image.grid) {
    const Size3& size = grid_.size;
    const Affine to_world = grid_.index_to_world();
    const std::size_t step = sampling_step(size);
    for (std::size_t at = 0; at < grid_.voxels(); at += step) {
      const std::size_t row = at / size[0];
      const std::size_t slice = row / size[1];
      if (image.voxels()[at] > dimmest_foreground)
        points_.emplace_back(at, to_world(Vec3(at % size[0], row % size[1], slice)));
    }
  }

  const Grid& grid() const { return grid_; }

  /// The mean distance between where the field and where the map take those voxels.
  double distance(const Field& field, const Affine& map) const {
    double sum = 0;
    for (const auto& [voxel, point] : points_) sum += norm(point + field.at(voxel) - map(point));
    return sum / std::max<double>(points_.size(), 1);
  }

 private:
  Grid grid_;
  std::vector<std::pair<std::size_t, Vec3>> points_;
};

bool has_folds(Device& device, const Field& field) {
  const Volume least = least_jacobian_of(device, field);
  return value_range(least.pixels(), least.values()).least <= 0;
}

std::vector<Pixels> pixels_of_components(const Field& field) {
  return {field.volume(0, 0), field.volume(0, 1), field.volume(0, 2)};
}

}  // namespace

RoundMean::RoundMean(const TemplateJob& job, const std::vector<Subject>& subjects, const std::vector<RoundRow>& rows,
                     std::filesystem::path target, Warn warn)
    : job_(job),
      subjects_(subjects),
      rows_(rows),
      target_(std::move(target)),
      warn_(std::move(warn)),
      options_(job.settings.options()),
      devices_(choose_devices(list_devices(), job.device.selector)),
      pool_(queues_on(devices_, job, subjects), job.device, options_.precision, warn_),
      affine_parts_(rows.size()) {}

Field RoundMean::mean_field(TemplateFindings& findings) {
  const Foreground foreground(read_volume(target_, {}, warn_));
  const Grid& grid = foreground.grid();
  const std::optional<std::vector<Affine>> turns = undoing_turns(rows_, grid.center());
  const auto read = [&](std::size_t at) {
    Field field = read_field(rows_[at].field, warn_);
    if (field.grid.size != grid.size) throw DataError(rows_[at].field, "changed while it was read");
    affine_parts_[at] = closest_affine(field);
    findings.subjects[at].deformation_mm = foreground.distance(field, affine_parts_[at]);
    if (turns) append_affine(field, (*turns)[at]);
    return field;
  };
  Field mean(grid);
  Average sum(pixels_of_components(mean), grid.size, Total::Sum);
  const double share = 1.0 / static_cast<double>(rows_.size());
  double similarity = 0;
  in_order(rows_.size(), subjects_at_once(job_, devices_), read, [&](std::size_t at, const Field& field) {
    sum.add(pixels_of_components(field), {}, share);
    similarity += share * rows_[at].similarity;
  });
  findings.ignores_turns = turns.has_value();
  findings.rounds.push_back({grid.finest_spacing(), similarity, foreground.distance(mean, {})});
  return mean;
}

void RoundMean::find_shape(int later_rounds, TemplateFindings& findings) {
  const Field mean = mean_field(findings);
  const Affine mean_map = closest_affine(mean);
  // Half the size along each axis.
  if (!(determinant(mean_map.linear) > 0.125))
    throw DataError(target_, "the subjects have no mean shape, as their fields contradict each other; see their batch");
  for (std::size_t at = 0; at < rows_.size(); ++at) {
    alignments_.push_back(affine_parts_[at] * inverse(mean_map));
    findings.subjects[at].volume_ratio = determinant(alignments_[at].linear);
  }
  Grid grid = template_grid(subjects_, alignments_);
  if (const double spacing = round_spacing(grid, later_rounds - 1); spacing > grid.finest_spacing())
    grid = coarsened(grid, spacing);
  pool_.use(test_scope(options_), [&](Device& device) {
    self_test(device, Interpolation::Cubic);
    for (const FieldWork work : {FieldWork::Invert, FieldWork::Compose, FieldWork::Jacobian}) self_test(device, work);
    const Inversion inversion = invert_field(device, mean, grid, mean_map);
    if (later_rounds == 0 && inversion.worst_error > 1)
      warn_("the mean of the last round's fields folds, so the template is biased there; try more rounds");
    correction_ = inversion.field;
  });
}

Volume RoundMean::warped_subject(std::size_t at, const Keep& keep) {
  const Grid& grid = correction_.grid;
  const Volume image = read_scaled(job_, subjects_[at]);
  // Taken apart, the field goes on as its affine part does where the new grid is wider than the target's.
  Field rest = read_field(rows_[at].field, warn_);
  append_affine(rest, inverse(affine_parts_[at]));
  Chain chain{correction_, std::move(rest), affine_parts_[at]};
  Volume warped;
  pool_.use(test_scope(options_), [&](Device& device) {
    if (keep) {
      Field field = compose_chain(device, chain, grid);
      if (!options_.allow_folds && has_folds(device, field)) field = coarsened_field(device, field, grid, false);
      chain = {field};
    }
    warped = Volume(apply_chain(device, chain, image, grid, {Interpolation::Cubic, {}, absent_voxel}).image);
  });
  if (keep) keep(at, std::get<Field>(chain[0]), warped);
  return warped;
}

Volume RoundMean::image(const std::function<void(double)>& progress, const Keep& keep) {
  Volume mean(correction_.grid);
  Average average({mean.volume()}, mean.grid.size, Total::Mean);
  const auto warp = [&](std::size_t at) { return warped_subject(at, keep); };
  in_order(rows_.size(), subjects_at_once(job_, devices_), warp, [&](std::size_t at, const Volume& warped) {
    average.add({warped.volume()}, absent_voxel, 1);
    progress(static_cast<double>(at + 1) / static_cast<double>(rows_.size()));
  });
  average.finish(NAN);
  std::ranges::replace_if(
      mean.writable(), [](float value) { return value < dimmest_kept; }, 0);
  return mean;
}

}  // namespace voxflow
