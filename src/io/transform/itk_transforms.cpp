#include "io/transform/itk_transforms.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "io/files/file_fault.h"
#include "io/image/image.h"
#include "io/image/placement.h"

namespace voxflow {
namespace {

using Numbers = std::span<const double>;

/// The `count` numbers from `start`, padded with zeros.
Vec3 vector_at(Numbers numbers, int start, int count = 3) {
  Vec3 vector;
  std::copy_n(numbers.begin() + start, count, vector.values.begin());
  return vector;
}

Mat3 quaternion_turn(const Vec3& vector, double scalar) {
  const double sine = norm(vector);
  return sine == 0 ? Mat3{} : Mat3::rotation((2 * std::atan2(sine, scalar) / sine) * vector);
}

Mat3 versor_turn(Numbers p) {
  const Vec3 versor = vector_at(p, 0);
  if (norm(versor) > 1 + 1e-5) throw FileFault("its versor is longer than 1");
  return quaternion_turn(versor, std::sqrt(std::max(0.0, 1 - dot(versor, versor))));
}

Affine matrix_3d(Numbers p, Numbers) {
  return {{{vector_at(p, 0), vector_at(p, 3), vector_at(p, 6)}}, vector_at(p, 9)};
}

Affine matrix_2d(Numbers p, Numbers) {
  return {{{vector_at(p, 0, 2), vector_at(p, 2, 2), Vec3(0, 0, 1)}}, vector_at(p, 4, 2)};
}

Affine euler_3d(Numbers p, Numbers fixed) {
  const Mat3 x = Mat3::rotation({p[0], 0, 0});
  const Mat3 y = Mat3::rotation({0, p[1], 0});
  const Mat3 z = Mat3::rotation({0, 0, p[2]});
  const bool zyx = fixed.size() > 3 && fixed[3] != 0;
  return {zyx ? z * y * x : z * x * y, vector_at(p, 3)};
}

Affine euler_2d(Numbers p, Numbers) { return {Mat3::rotation({0, 0, p[0]}), vector_at(p, 1, 2)}; }

Affine similarity_2d(Numbers p, Numbers) {
  return {Mat3::diagonal({p[0], p[0], 1}) * Mat3::rotation({0, 0, p[1]}), vector_at(p, 2, 2)};
}

/// ITK adds the scales and skews to the rotation's entries; it does not multiply.
Affine scale_skew_versor(Numbers p, Numbers) {
  Mat3 matrix = versor_turn(p) - Mat3::diagonal(Vec3(1, 1, 1) - vector_at(p, 6));
  Numbers skews = p.subspan(9);
  for (int entry = 0; !skews.empty(); ++entry) {
    if (entry / 3 == entry % 3) continue;
    matrix[entry / 3][entry % 3] += skews.front();
    skews = skews.subspan(1);
  }
  return {matrix, vector_at(p, 3)};
}

Affine compose_scale_skew_versor(Numbers p, Numbers) {
  const Mat3 skew{{Vec3(1, p[9], p[10]), Vec3(0, 1, p[11]), Vec3(0, 0, 1)}};
  return {versor_turn(p) * Mat3::diagonal(vector_at(p, 6)) * skew, vector_at(p, 3)};
}

/// ITK does not normalise the quaternion, so its length scales.
Affine quaternion_rigid(Numbers p, Numbers) {
  const Vec3 vector = vector_at(p, 0);
  return {(dot(vector, vector) + p[3] * p[3]) * quaternion_turn(vector, p[3]), vector_at(p, 4)};
}

Affine scaling(Numbers p, Numbers) { return {Mat3::diagonal({p[0], p[1], p.size() > 2 ? p[2] : 1})}; }

Affine logarithmic_scaling(Numbers p, Numbers) {
  return {Mat3::diagonal({std::exp(p[0]), std::exp(p[1]), p.size() > 2 ? std::exp(p[2]) : 1})};
}

Affine translation(Numbers p, Numbers) { return {{}, vector_at(p, 0, static_cast<int>(p.size()))}; }

struct Kind {
  std::string_view name;
  std::size_t dimension;
  std::size_t parameters;
  Affine (*about_center)(Numbers parameters, Numbers fixed);
};

constexpr std::array kinds{
    Kind{"AffineTransform", 3, 12, matrix_3d},
    Kind{"MatrixOffsetTransformBase", 3, 12, matrix_3d},
    Kind{"Rigid3DTransform", 3, 12, matrix_3d},
    Kind{"Euler3DTransform", 3, 6, euler_3d},
    Kind{"VersorTransform", 3, 3, [](Numbers p, Numbers) { return Affine{versor_turn(p)}; }},
    Kind{"VersorRigid3DTransform", 3, 6,
         [](Numbers p, Numbers) {
           return Affine{versor_turn(p), vector_at(p, 3)};
         }},
    Kind{"Similarity3DTransform", 3, 7,
         [](Numbers p, Numbers) {
           return Affine{p[6] * versor_turn(p), vector_at(p, 3)};
         }},
    Kind{"ScaleVersor3DTransform", 3, 9, scale_skew_versor},
    Kind{"ScaleSkewVersor3DTransform", 3, 15, scale_skew_versor},
    Kind{"ComposeScaleSkewVersor3DTransform", 3, 12, compose_scale_skew_versor},
    Kind{"QuaternionRigidTransform", 3, 7, quaternion_rigid},
    Kind{"ScaleTransform", 3, 3, scaling},
    Kind{"ScaleLogarithmicTransform", 3, 3, logarithmic_scaling},
    Kind{"TranslationTransform", 3, 3, translation},
    Kind{"IdentityTransform", 3, 0, translation},
    Kind{"AffineTransform", 2, 6, matrix_2d},
    Kind{"MatrixOffsetTransformBase", 2, 6, matrix_2d},
    Kind{"Euler2DTransform", 2, 3, euler_2d},
    Kind{"Rigid2DTransform", 2, 3, euler_2d},
    Kind{"Similarity2DTransform", 2, 4, similarity_2d},
    Kind{"ScaleTransform", 2, 2, scaling},
    Kind{"ScaleLogarithmicTransform", 2, 2, logarithmic_scaling},
    Kind{"TranslationTransform", 2, 2, translation},
    Kind{"IdentityTransform", 2, 0, translation},
};

const Kind& kind_named(const std::string& name) {
  for (const Kind& kind : kinds) {
    for (const char* precision : {"double", "float"}) {
      if (name == fmt::format("{0}_{1}_{2}_{2}", kind.name, precision, kind.dimension)) return kind;
    }
  }
  throw FileFault(
      "holds a {:?}, which is not supported; make a field of it with SimpleITK's TransformToDisplacementField, or with "
      "Convert in 3D Slicer's module Transforms",
      name.substr(0, 80));
}

Affine single_to_affine(const ItkTransform& transform) {
  const Kind& kind = kind_named(transform.name);
  if (transform.parameters.size() != kind.parameters) {
    throw FileFault("its {} has {} parameters, not {}", kind.name, transform.parameters.size(), kind.parameters);
  }
  if (kind.about_center == translation) return translation(transform.parameters, {});
  const std::size_t most_fixed = kind.dimension + (kind.about_center == euler_3d ? 1 : 0);
  if (transform.fixed.size() < kind.dimension || transform.fixed.size() > most_fixed) {
    throw FileFault("its {} has {} fixed parameters, not the {} of its centre", kind.name, transform.fixed.size(),
                    kind.dimension);
  }
  const Affine from_center{{}, vector_at(transform.fixed, 0, static_cast<int>(kind.dimension))};
  return from_center * kind.about_center(transform.parameters, transform.fixed) * inverse(from_center);
}

/// 2 or 3 for a displacement field, and otherwise 0.
int field_dimension(const std::string& name) {
  // Not 3D Slicer's InverseDisplacementFieldTransform, which stores the opposite direction.
  for (const char* smoothing : {"", "GaussianSmoothingOnUpdate", "BSplineSmoothingOnUpdate"}) {
    if (name.starts_with(fmt::format("{}DisplacementFieldTransform_", smoothing))) {
      return name.ends_with("_3_3") ? 3 : name.ends_with("_2_2") ? 2 : 0;
    }
  }
  return 0;
}

/// Of a field or a B-spline: the size, the origin, the spacing and the rows of the direction, which early files lack.
Grid grid_of_fixed(const ItkTransform& transform, int rank, bool may_lack_direction) {
  const bool has_direction = std::ssize(transform.fixed) == rank * (rank + 3L);
  if (!has_direction && !(may_lack_direction && std::ssize(transform.fixed) == 3L * rank)) {
    throw FileFault("its {:.80} has {} fixed parameters, not the {} of a grid", transform.name, transform.fixed.size(),
                    rank * (rank + 3));
  }
  Size3 size{1, 1, 1};
  Vec3 spacing(1, 1, 1);
  Mat3 direction;
  for (int axis = 0; axis < rank; ++axis) {
    size[axis] = checked_extent(transform.fixed[axis]);
    spacing[axis] = transform.fixed[2 * rank + axis];
    if (has_direction) direction[axis] = vector_at(transform.fixed, (3 + axis) * rank, rank);
  }
  return place_grid(size, {direction * Mat3::diagonal(spacing), vector_at(transform.fixed, rank, rank)});
}

/// A field's components are interleaved, and a B-spline's are not.
Field vectors_of_parameters(const ItkTransform& transform, const Grid& grid, int rank, bool is_interleaved) {
  const std::size_t voxels = grid.voxels();
  if (const double count = 1.0 * rank * grid.size[0] * grid.size[1] * grid.size[2];
      transform.parameters.size() != count)
    throw FileFault("its {:.80} has {} parameters, not {}", transform.name, transform.parameters.size(), count);
  Field field(grid);
  for (int axis = 0; axis < rank; ++axis) {
    const std::span<float> component = field.writable(axis);
    for (std::size_t voxel = 0; voxel < voxels; ++voxel) {
      component[voxel] =
          static_cast<float>(transform.parameters[is_interleaved ? voxel * rank + axis : axis * voxels + voxel]);
    }
  }
  require_finite(field);
  return field;
}

struct SplineKind {
  int rank;
  int order;
  bool is_inverted;  ///< 3D Slicer has such kinds.
  bool has_bulk;     ///< ITK's older class, which 3D Slicer writes with the bulk transform beside it.
};

std::optional<SplineKind> spline_kind(std::string_view name) {
  const auto takes = [&](std::string_view start) {
    if (!name.starts_with(start)) return false;
    name.remove_prefix(start.size());
    return true;
  };
  const bool is_inverted = takes("Inverse");
  if (!takes("BSpline")) return std::nullopt;
  const bool has_bulk = takes("Deformable");
  if (!takes("Transform_double") && !takes("Transform_float")) return std::nullopt;
  const int rank = takes("_3_3") ? 3 : takes("_2_2") ? 2 : 0;
  const int order = takes("_1") ? 1 : takes("_2") ? 2 : 3;
  if (rank == 0 || !name.empty()) return std::nullopt;
  return SplineKind{rank, order, is_inverted, has_bulk};
}

Spline single_to_spline(const ItkTransform& transform, const SplineKind& kind) {
  const Grid nodes = grid_of_fixed(transform, kind.rank, kind.has_bulk);
  if (*std::min_element(nodes.size.begin(), nodes.size.begin() + kind.rank) <= kind.order)
    throw FileFault("its B-spline has fewer than {} nodes along an axis", kind.order + 1);
  return {vectors_of_parameters(transform, nodes, kind.rank, false), kind.order, {}, kind.is_inverted};
}

/// Nothing unless the two are an older B-spline and its bulk transform, in either order.
std::optional<Spline> spline_with_bulk(const std::vector<ItkTransform>& transforms) {
  for (std::size_t at = 0; at < 2 && transforms.size() == 2; ++at) {
    const std::optional<SplineKind> kind = spline_kind(transforms[at].name);
    if (!kind || !kind->has_bulk) continue;
    Spline spline = single_to_spline(transforms[at], *kind);
    spline.bulk = single_to_affine(transforms[1 - at]);
    require_invertible(spline.bulk);
    return spline;
  }
  return std::nullopt;
}

}  // namespace

void require_invertible(const Affine& map) {
  if (!std::isnormal(determinant(map.linear)) || !std::isfinite(norm(map.offset))) {
    throw FileFault("its transform is singular or not finite");
  }
}

Chain to_chain(const std::vector<ItkTransform>& transforms) {
  if (transforms.empty()) throw FileFault("holds no transform");
  const bool composite = transforms[0].name.starts_with("CompositeTransform_");
  if (!composite && transforms.size() > 1) {
    if (const std::optional<Spline> spline = spline_with_bulk(transforms)) return {*spline};
    throw FileFault("holds {} transforms and no CompositeTransform to join them", transforms.size());
  }
  if (composite && transforms.size() == 1) throw FileFault("its CompositeTransform has no parts");
  // ITK applies the last part first.
  Chain chain;
  for (auto part = transforms.rbegin(); part != transforms.rend() - (composite ? 1 : 0); ++part) {
    if (const int rank = field_dimension(part->name); rank > 0) {
      chain.emplace_back(vectors_of_parameters(*part, grid_of_fixed(*part, rank, false), rank, true));
      continue;
    }
    if (const std::optional<SplineKind> kind = spline_kind(part->name)) {
      chain.emplace_back(single_to_spline(*part, *kind));
      continue;
    }
    if (chain.empty() || !std::holds_alternative<Affine>(chain.back())) chain.emplace_back(Affine{});
    auto& map = std::get<Affine>(chain.back());
    map = single_to_affine(*part) * map;
    require_invertible(map);
  }
  return chain;
}

ItkTransform to_itk(const Affine& map) {
  ItkTransform transform{.name = "AffineTransform_double_3_3", .fixed = {0, 0, 0}};
  for (const Vec3& triple : {map.linear[0], map.linear[1], map.linear[2], map.offset}) {
    transform.parameters.insert(transform.parameters.end(), triple.values.begin(), triple.values.end());
  }
  return transform;
}

}  // namespace voxflow
