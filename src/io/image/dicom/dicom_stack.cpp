#include "io/image/dicom/dicom_stack.h"

#include <algorithm>
#include <cmath>

#include "io/files/file_fault.h"
#include "io/image/placement.h"

namespace voxflow {
namespace {

/// In voxels. Positions rounded to a tenth of a millimetre pass; a missing slice moves one by at least a third.
constexpr double max_misplacement = 0.2;
constexpr double notable_misplacement = 0.02;

struct Slice {
  Vec3 position;
  double height;  ///< Along the normal.
  int* index;     ///< Its entry in the result.
  std::string file;
};

Vec3 unit(const Vec3& vector) { return (1 / norm(vector)) * vector; }

std::array<double, 2> spacing_or_ones(const DicomFrame& frame) { return frame.spacing.value_or(std::array{1.0, 1.0}); }

void require_alike(const DicomFile& first, const DicomFile& file, const DicomFrame& frame) {
  const DicomFrame& model = first.frames[0];
  const auto differ = [&](const char* what) {
    return FileFault("its slices differ in {}, as {} and {} do", what, first.path.filename().string(),
                     file.path.filename().string());
  };
  if (file.columns != first.columns || file.rows != first.rows) throw differ("size");
  if (file.channels != first.channels) throw differ("colour");
  if (file.series_uid == first.series_uid) {
    if (const char* what = frame.kind.difference_within_volume(model.kind)) throw mixed_kinds(first, file, what);
  }
  if (norm(frame.along_row - model.along_row) + norm(frame.along_column - model.along_column) > 1e-3) {
    throw differ("orientation");
  }
  for (int axis = 0; axis < 2; ++axis) {
    if (std::abs(spacing_or_ones(frame)[axis] / spacing_or_ones(model)[axis] - 1) > 1e-4) throw differ("pixel spacing");
  }
}

void require_distinct(const std::vector<Slice>& slices, double pixel) {
  for (std::size_t at = 1; at < slices.size(); ++at) {
    if (slices[at].height - slices[at - 1].height < 1e-2 * pixel) {
      throw FileFault(
          "has several slices at one position, as {} and {}, and fewer at others: its series mixes scans, or is a time "
          "series with slices missing",
          slices[at - 1].file, slices[at].file);
    }
  }
}

FileFault uneven_spacing(const std::vector<Slice>& slices) {
  double narrowest = INFINITY;
  std::size_t widest = 1;
  const auto gap = [&](std::size_t at) { return slices[at].height - slices[at - 1].height; };
  for (std::size_t at = 1; at < slices.size(); ++at) {
    narrowest = std::min(narrowest, gap(at));
    if (gap(at) > gap(widest)) widest = at;
  }
  return FileFault(
      "slices are missing or unevenly spaced: there is a gap of {:.4g} mm between {} and {}, and {:.4g} mm elsewhere; "
      "if the scan is whole, dcm2niix resamples it to an even spacing",
      gap(widest), slices[widest - 1].file, slices[widest].file, narrowest);
}

/// From one slice to the next. A gantry tilt shows as a step that leaves the normal.
Vec3 even_step(const std::vector<Slice>& slices, const Vec3& normal, double pixel, const Warn& warn) {
  require_distinct(slices, pixel);
  const Vec3 span = slices.back().position - slices.front().position;
  const Vec3 step = (1.0 / (slices.size() - 1)) * span;
  const double distance = dot(step, normal);
  double along = 0;
  double across = 0;
  for (std::size_t at = 0; at < slices.size(); ++at) {
    const Vec3 error = slices[at].position - slices.front().position - at * step;
    along = std::max(along, std::abs(dot(error, normal)));
    across = std::max(across, norm(cross(error, normal)));
  }
  if (along > max_misplacement * distance) throw uneven_spacing(slices);
  if (across > max_misplacement * pixel) throw FileFault("its slices are shifted sideways by up to {:.3g} mm", across);
  if (along > notable_misplacement * distance) {
    warn(
        fmt::format("its slices lie up to {:.2g} mm from the even spacing of {:.4g} mm that is used", along, distance));
  }
  const bool drift_is_rounding = norm(cross(span, normal)) <= max_misplacement * pixel;
  return drift_is_rounding ? distance * normal : step;
}

Vec3 normal_of(const DicomFrame& frame) { return unit(cross(frame.along_row, frame.along_column)); }

/// Along the normal. Each points to its entry in `stack`.
std::vector<Slice> sorted_slices(const std::vector<DicomFile>& files, DicomStack& stack) {
  const DicomFile& first = files.front();
  const Vec3 normal = normal_of(first.frames.front());
  if (!std::isfinite(norm(normal))) throw FileFault("its ImageOrientationPatient does not span a plane");
  const bool single = files.size() == 1 && first.frames.size() == 1;
  stack.slices.reserve(files.size());
  std::vector<Slice> slices;
  for (const DicomFile& file : files) {
    int* index = stack.slices.emplace_back(file.frames.size()).data();
    const std::string name = file.path.filename().string();
    for (const DicomFrame& frame : file.frames) {
      require_alike(first, file, frame);
      if (!single && !(frame.position && frame.has_orientation)) {
        throw FileFault("{} does not give the position and orientation of each slice", name);
      }
      const Vec3 position = frame.position.value_or(Vec3());
      slices.push_back({position, dot(position, normal), index++, name});
    }
  }
  std::sort(slices.begin(), slices.end(), [](const Slice& a, const Slice& b) { return a.height < b.height; });
  return slices;
}

Grid grid_of_slices(const DicomFile& file, int depth, const Vec3& origin, const Vec3& step) {
  const DicomFrame& model = file.frames.front();
  const auto [dx, dy] = spacing_or_ones(model);
  return place_stored_grid(
      {file.columns, file.rows, depth},
      {Mat3::from_columns(dx * unit(model.along_row), dy * unit(model.along_column), step), origin});
}

}  // namespace

FileFault mixed_kinds(const DicomFile& a, const DicomFile& b, const char* kinds) {
  if (a.path == b.path) {
    return FileFault("{} holds different {}, which are neither slices of one volume nor times; split it with dcm2niix",
                     a.path.filename().string(), kinds);
  }
  return FileFault(
      "{} and {} are different {}, not slices of one volume or times; put each kind in a folder of its own",
      a.path.filename().string(), b.path.filename().string(), kinds);
}

DicomStack stack_slices(const std::vector<DicomFile>& files, const Warn& warn) {
  const DicomFrame& model = files.front().frames.front();
  DicomStack stack;
  const std::vector<Slice> slices = sorted_slices(files, stack);
  const int depth = checked_extent(std::ssize(slices));
  for (int z = 0; z < depth; ++z) *slices[z].index = z;
  const Vec3 step = depth == 1 ? (model.thickness > 0 ? model.thickness : 1) * normal_of(model)
                               : even_step(slices, normal_of(model), std::ranges::min(spacing_or_ones(model)), warn);
  stack.grid = grid_of_slices(files.front(), depth, slices.front().position, step);
  return stack;
}

DicomStack stack_sparse_slices(const std::vector<DicomFile>& files) {
  const DicomFrame& model = files.front().frames.front();
  DicomStack stack;
  const std::vector<Slice> slices = sorted_slices(files, stack);
  const Vec3 first = slices.front().position;
  const Vec3 span = slices.back().position - first;
  const double height = dot(span, normal_of(model));
  const double pixel = std::ranges::min(spacing_or_ones(model));
  double least_gap = std::max(height, pixel);
  for (std::size_t at = 1; at < slices.size(); ++at) {
    if (const double gap = slices[at].height - slices[at - 1].height; gap > 1e-2 * pixel)
      least_gap = std::min(least_gap, gap);
  }
  for (const double distance : {std::abs(model.slice_step), model.thickness, least_gap}) {
    if (distance == 0 || height / distance > 1e5) continue;
    const double steps = std::round(height / distance);
    const Vec3 step = steps > 0 ? (1 / steps) * span : distance * normal_of(model);
    const auto fits = [&](const Slice& slice) {
      const double place = std::round((slice.height - slices.front().height) / dot(step, normal_of(model)));
      *slice.index = static_cast<int>(std::min(place, steps));
      return norm(slice.position - first - *slice.index * step) <= max_misplacement * std::min(pixel, distance);
    };
    if (std::abs(height - steps * distance) > max_misplacement * distance || !std::ranges::all_of(slices, fits))
      continue;
    const bool drift_is_rounding = norm(cross(span, normal_of(model))) <= max_misplacement * pixel;
    stack.grid = grid_of_slices(files.front(), static_cast<int>(steps) + 1, first,
                                drift_is_rounding ? dot(step, normal_of(model)) * normal_of(model) : step);
    return stack;
  }
  throw FileFault("its frames lie on no even grid; convert it with dcmqi's segimage2itkimage");
}

}  // namespace voxflow
