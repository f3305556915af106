#include "io/image/nrrd/nrrd_axes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/text/text.h"
#include "io/text/time_units.h"

namespace voxflow {
namespace {

/// What 3D Slicer lists for the frames of a sequence along this axis, most often their times.
std::string_view listed_indices(const KeyValues& keys, int axis) {
  return keys.text(fmt::format("axis {} index values", axis));
}

/// Slicer's multi-volumes list their frames' times under a key of their own.
double multi_volume_step(const KeyValues& keys) {
  const auto times = to_numbers(keys.text("MultiVolume.FrameLabels"), ",");
  const double unit = seconds_per(keys.text("MultiVolume.FrameIdentifyingDICOMTagUnits"));
  return times && times->size() > 1 ? unit * std::abs(times->back() - times->front()) / (times->size() - 1.0) : 0;
}

double mean_listed_step(const KeyValues& keys, int axis) {
  if (keys.text(fmt::format("axis {} index type", axis), "numeric") != "numeric") return NAN;
  const auto times = to_numbers(listed_indices(keys, axis), " ");
  return times && times->size() > 1 ? (times->back() - times->front()) / (times->size() - 1.0) : NAN;
}

}  // namespace

double nrrd_spacing(const NrrdAxisInfo& axis) {
  const bool cells = axis.center != nrrdCenterNode;
  return std::isnan(axis.spacing) ? (axis.max - axis.min) / (axis.size - (cells ? 0 : 1)) : axis.spacing;
}

bool is_sequence_axis(const NrrdAxisInfo& axis, int index, const KeyValues& keys) {
  if (!listed_indices(keys, index).empty() || !keys.text(fmt::format("axis {} index type", index)).empty()) return true;
  if (axis.kind != nrrdKindList) return false;
  const std::string label = lowered(axis.label == nullptr ? "" : axis.label);
  return label == "time" || label == "frame" || !keys.text("MultiVolume.NumberOfFrames").empty();
}

std::string sequence_keys(const WrittenImage& image) {
  if (image.frames == 1 || image.time_step <= 0) return "";
  std::string times;
  for (int frame = 0; frame < image.frames; ++frame) times += fmt::format(" {:.9g}", frame * image.time_step);
  return fmt::format("axis {0} index type:=numeric\naxis {0} index values:={1}\n", image.channels > 1 ? 4 : 3,
                     times.substr(1));
}

double nrrd_time_step(const Nrrd& nrrd, int axis, const KeyValues& keys, const Warn& warn) {
  const NrrdAxisInfo& info = nrrd.axis[axis];
  double step = nrrd_spacing(info);
  const char* unit = info.units;
  // Time may be the last dimension of the space, as in ITK's 4D images.
  if (nrrd.spaceDim > 0 && !std::isnan(info.spaceDirection[0])) {
    step = info.spaceDirection[nrrd.spaceDim - 1];
    unit = nrrd.spaceUnits[nrrd.spaceDim - 1];
  }
  if (!std::isfinite(step)) step = mean_listed_step(keys, axis);
  return std::isfinite(step) ? time_step_in_seconds(std::abs(step), unit == nullptr ? "" : unit, warn)
                             : multi_volume_step(keys);
}

bool is_component_kind(int kind) {
  constexpr std::array of_any_size{nrrdKindVector, nrrdKindCovariantVector, nrrdKindNormal};
  return std::ranges::count(of_any_size, kind) > 0 || (kind != nrrdKindUnknown && nrrdKindSize(kind) > 1);
}

Quantity nrrd_quantity(int kind, const ImageLayout& layout) {
  constexpr std::array vectors{nrrdKindCovariantVector, nrrdKindNormal,    nrrdKind2Vector,
                               nrrdKind3Vector,         nrrdKind3Gradient, nrrdKind3Normal};
  constexpr std::array tensors{nrrdKind2DSymMatrix,    nrrdKind2DMaskedSymMatrix, nrrdKind2DMatrix,
                               nrrdKind2DMaskedMatrix, nrrdKind3DSymMatrix,       nrrdKind3DMaskedSymMatrix,
                               nrrdKind3DMatrix,       nrrdKind3DMaskedMatrix};
  if (kind == nrrdKindUnknown) return Quantity::unstated;
  if (std::ranges::count(tensors, kind) > 0) return Quantity::tensor_lps;
  if (std::ranges::count(vectors, kind) > 0 && layout.channels <= 3) return Quantity::vector_lps;
  return kind == nrrdKindVector ? itk_vector_quantity(layout) : Quantity::scalars;
}

std::string_view nrrd_kind(const ImageLayout& layout, Quantity quantity) {
  static const std::map<int, std::string_view> tensors{{3, "2D-symmetric-matrix"},
                                                       {6, "3D-symmetric-matrix"},
                                                       {7, "3D-masked-symmetric-matrix"},
                                                       {9, "3D-matrix"},
                                                       {10, "3D-masked-matrix"}};
  if (layout.channels == 1 || quantity == Quantity::tensor_mrtrix) return "";
  if (is_tensor(quantity)) return tensors.contains(layout.channels) ? tensors.at(layout.channels) : "";
  if (quantity == Quantity::scalars) return "list";
  if (quantity == Quantity::unstated || itk_vector_quantity(layout) == Quantity::vector_lps) return "vector";
  return layout.channels == 2 ? "2-vector" : "3-vector";
}

}  // namespace voxflow
