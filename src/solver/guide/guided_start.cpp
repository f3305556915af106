#include "solver/guide/guided_start.h"

#include <algorithm>

#include "solver/guide/label_regions.h"
#include "solver/guide/point_fit.h"
#include "solver/pyramid/levels.h"

namespace voxflow {
namespace {

/// Of the moving volume's extent. The deformation makes up a shorter way, and a few points say little about the rest.
constexpr double tolerated_share = 0.05;

LandmarkPairs guiding_points(const Guidance& guidance) {
  if (guidance.landmarks) {
    LandmarkPairs points{guidance.landmarks->fixed, guidance.landmarks->moving};
    for (std::vector<Vec3>* side : {&points.fixed, &points.moving}) std::erase_if(*side, std::not_fn(is_placed));
    return points;
  }
  return guidance.labels ? centres_of(shared_labels(*guidance.labels)) : LandmarkPairs{};
}

/// How far they reach out from the line through two that lie far apart.
double breadth_of(const std::vector<Vec3>& points) {
  const auto farthest_from = [&](const Vec3& from) {
    return std::ranges::max(points, {}, [&](const Vec3& point) { return norm(point - from); });
  };
  const Vec3 end = farthest_from(points[0]);
  const Vec3 line = farthest_from(end) - end;
  double area = 0;
  for (const Vec3& point : points) area = std::max(area, norm(cross(point - end, line)));
  return area > 0 ? area / norm(line) : 0;
}

}  // namespace

GuidedStart::GuidedStart(const Pair& pair, const Options& options)
    : tolerance_(tolerated_share * mean_extent(pair.moving.grid)) {
  // A fit would move along the axes that are to hold still.
  if (!pair.guidance.gives_start || !std::holds_alternative<std::monostate>(pair.start) ||
      options.axes != Options{}.axes)
    return;
  points_ = guiding_points(pair.guidance);
  if (points_.fixed.empty() || breadth_of(points_.fixed) <= 2 * tolerated_share * mean_extent(pair.fixed.grid)) return;
  Affine fit = fit_to_points(points_, FitKind::Shift);
  for (const FitKind kind : {FitKind::Rigid, FitKind::Similarity}) {
    if (kind == FitKind::Similarity && options.align == Align::Rigid) break;
    if (const Affine freer = fit_to_points(points_, kind); clearly_beats(freer, fit)) fit = freer;
  }
  fit_ = fit;
}

std::optional<Affine> GuidedStart::instead_of(const Affine& alignment) const {
  if (points_.fixed.empty()) return std::nullopt;
  LandmarkPairs aligned = points_;
  for (Vec3& point : aligned.fixed) point = alignment(point);
  const Affine own = fit_.value_or(fit_to_points(aligned, FitKind::Shift) * alignment);
  return clearly_beats(own, alignment) ? std::optional(own) : std::nullopt;
}

bool GuidedStart::clearly_beats(const Affine& map, const Affine& rival) const {
  return distance_left(points_, rival) > distance_left(points_, map) + tolerance_;
}

}  // namespace voxflow
