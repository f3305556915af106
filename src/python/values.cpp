#include "python/values.h"

#include <nanobind/ndarray.h>

#include <algorithm>
#include <climits>

#include "core/landmarks.h"
#include "io/image/from_memory.h"

namespace voxflow {
namespace {

using MatrixEntries = std::array<double, 9>;
using Doubles = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

constexpr std::array<std::string_view, 3> tensor_rows_names{"", "upper", "lower"};

nb::object placed_class(const char* name) { return nb::module_::import_("voxflow._placed").attr(name); }
nb::object step_class(const char* name) { return nb::module_::import_("voxflow._steps").attr(name); }

nb::dlpack::dtype dtype_of(PixelType type) {
  return visit_pixel_type(type, [](auto pixel) { return nb::dtype<decltype(pixel)>(); });
}

PixelType pixel_type_of(nb::dlpack::dtype dtype, const std::string& name) {
  for (const std::string_view type : pixel_type_names) {
    if (dtype_of(*parse_pixel_type(type)) == dtype) return *parse_pixel_type(type);
  }
  throw DataError(name, "its values are not real numbers");
}

MatrixEntries entries_by_row(const Mat3& matrix) {
  MatrixEntries entries{};
  for (int entry = 0; entry < 9; ++entry) entries[entry] = matrix[entry / 3][entry % 3];
  return entries;
}

Mat3 matrix_by_row(const MatrixEntries& entries) {
  Mat3 matrix;
  for (int entry = 0; entry < 9; ++entry) matrix[entry / 3][entry % 3] = entries[entry];
  return matrix;
}

template <typename Owned>
nb::capsule owning(Owned* owned) {
  return {owned, [](void* pointer) noexcept { delete static_cast<Owned*>(pointer); }};
}

nb::object doubles_out(std::vector<double> values, std::size_t columns) {
  auto* const kept = new std::vector(std::move(values));
  return nb::cast(nb::ndarray<nb::numpy, double>(kept->data(), {kept->size() / columns, columns}, owning(kept)));
}

nb::object array_of(const Image& image) {
  const auto [x, y, z] = image.grid.size;
  std::array<std::size_t, 5> shape{};
  std::ranges::copy(std::array{image.frames, z, y, x, image.channels}, shape.begin());
  std::array<std::int64_t, 5> strides{};
  std::int64_t stride = image.interleaved ? image.channels : 1;
  for (int axis = 3; axis >= 0; --axis) strides[axis] = std::exchange(stride, stride * shape[axis]);
  strides[4] = image.interleaved ? 1 : stride;
  return nb::cast(nb::ndarray<nb::numpy>(image.data.get(), shape.size(), shape.data(), owning(new Image(image)),
                                         strides.data(), dtype_of(image.type)));
}

}  // namespace

std::string text_in(nb::handle text) { return nb::cast<std::filesystem::path>(text).string(); }

nb::str text_out(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeFSDefaultAndSize(text.data(), std::ssize(text));
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

Grid grid_in(nb::handle grid, const std::string& name) {
  Size3 size{};
  if (!nb::try_cast(grid.attr("size"), size)) throw DataError(name, "it is too long along one axis");
  Grid given = grid_from(size, attribute<std::array<double, 3>>(grid, "spacing"),
                         attribute<std::array<double, 3>>(grid, "origin"), attribute<MatrixEntries>(grid, "direction"));
  // A file's reader has checked it, and may have been told to keep its shear.
  if (text_in(grid.attr("file")).empty()) given = checked_grid(given, name);
  const auto [sform, qform] = attribute<std::array<short, 2>>(grid, "form_codes");
  given.form_codes = {sform, qform};
  return given;
}

std::optional<Grid> reference_in(nb::handle grid) {
  return if_given(grid, [](nb::handle given) { return grid_in(given, "reference"); });
}

nb::object grid_out(const Grid& grid) {
  return placed_class("Grid")(grid.size, grid.spacing.values, grid.origin.values, entries_by_row(grid.direction),
                              nb::make_tuple(grid.form_codes.sform, grid.form_codes.qform));
}

Named<Image> image_in(nb::handle placed) {
  const std::string name = text_in(placed.attr("name"));
  const auto values = nb::cast<nb::ndarray<nb::ro, nb::ndim<5>, nb::device::cpu>>(placed.attr("values"), false);
  if (values.shape(0) > INT_MAX || values.shape(4) > INT_MAX) throw DataError(name, "it is too long along one axis");
  const auto* const rows = std::ranges::find(tensor_rows_names, attribute<std::string>(placed, "tensor_rows"));
  const ImageLayout layout{
      .grid = grid_in(placed.attr("grid"), name),
      .type = pixel_type_of(values.dtype(), name),
      .frames = static_cast<int>(values.shape(0)),
      .channels = static_cast<int>(values.shape(4)),
      .interleaved = values.shape(4) == 1 || values.stride(4) == 1,
      .time_step = attribute<double>(placed, "time_step"),
      .tensor_rows = static_cast<TensorRows>(rows - tensor_rows_names.begin()),
      .quantity = parse_quantity(attribute<std::string>(placed, "quantity")).value_or(Quantity::unstated),
      .measurement_frame = matrix_by_row(attribute<MatrixEntries>(placed, "measurement_frame"))};
  if (layout.values() != values.size()) throw DataError(name, "its values do not fill its grid");
  Image image = borrowed_image(layout, values.data());
  image.padding = attribute<std::optional<float>>(placed, "padding");
  return {image, name};
}

nb::object image_out(Image image, const std::string& name) {
  if (image.data.use_count() == 0) image = cropped(image, whole(image.grid.size));
  return placed_class("Placed")(text_out(name), grid_out(image.grid), array_of(image),
                                text_out(name_of(image.quantity)),
                                text_out(tensor_rows_names[static_cast<int>(image.tensor_rows)]),
                                entries_by_row(image.measurement_frame), image.time_step, image.padding);
}

Affine affine_in(nb::handle matrix) {
  const auto rows = nb::cast<std::array<std::array<double, 4>, 4>>(matrix.attr("tolist")());
  Affine map;
  for (int row = 0; row < 3; ++row) {
    map.linear[row] = {rows[row][0], rows[row][1], rows[row][2]};
    map.offset[row] = rows[row][3];
  }
  return map;
}

nb::object affine_out(const Affine& map) {
  std::vector<double> entries;
  for (int row = 0; row < 3; ++row)
    entries.insert(entries.end(), {map.linear[row][0], map.linear[row][1], map.linear[row][2], map.offset[row]});
  entries.insert(entries.end(), {0, 0, 0, 1});
  return doubles_out(std::move(entries), 4);
}

std::vector<Vec3> points_in(nb::handle array) {
  const auto rows = nb::cast<Doubles>(array);
  std::vector<Vec3> points(rows.shape(0));
  for (std::size_t at = 0; at < points.size(); ++at) {
    const Vec3 point(rows(at, 0), rows(at, 1), rows(at, 2));
    points[at] = std::isnan(norm(point)) ? unplaced_point : point;
  }
  return points;
}

nb::object points_out(const std::vector<Vec3>& points) {
  std::vector<double> entries;
  for (const Vec3& point : points) entries.insert(entries.end(), point.values.begin(), point.values.end());
  return doubles_out(std::move(entries), 3);
}

nb::object transform_out(const Transform& transform, const std::string& name) {
  if (const auto* const map = std::get_if<Affine>(&transform)) return affine_out(*map);
  if (const auto* const spline = std::get_if<Spline>(&transform)) {
    return step_class("Spline")(image_out(spline->coefficients, name), spline->order, affine_out(spline->bulk),
                                spline->is_inverted);
  }
  const auto& field = std::get<Field>(transform);
  const nb::object placed = image_out(field, name);
  return field.ends_at_border ? step_class("Warp")(**placed.attr("__dict__")) : placed;
}

nb::list table_out(const MeasureTable& table) {
  nb::list rows;
  for (const std::vector<Value>& cells : table.rows) {
    nb::dict row;
    for (std::size_t column = 0; column < cells.size(); ++column) {
      const auto* const text = std::get_if<std::string>(&cells[column]);
      row[text_out(table.columns[column])] =
          text != nullptr ? text_out(*text)
                          : std::visit([](const auto& cell) { return nb::cast(cell); }, cells[column]);
    }
    rows.append(row);
  }
  return rows;
}

GivenStep::GivenStep(nb::handle step) {
  if (nb::isinstance(step, placed_class("Placed"))) {
    emplace<Named<Image>>(image_in(step));
    ends_at_border = nb::isinstance(step, step_class("Warp"));
  } else if (nb::isinstance(step, step_class("Spline"))) {
    emplace<Spline>(Spline{as_field(image_in(step.attr("coefficients"))), attribute<int>(step, "order"),
                           affine_in(step.attr("bulk")), attribute<bool>(step, "is_inverted")});
  } else {
    emplace<Affine>(affine_in(step));
  }
}

Transform GivenStep::checked() const {
  if (const auto* const map = std::get_if<Affine>(this)) return *map;
  if (const auto* const spline = std::get_if<Spline>(this)) return *spline;
  Field field = as_field(std::get<Named<Image>>(*this));
  field.ends_at_border = ends_at_border;
  return field;
}

GivenChain::GivenChain(nb::handle chain) : name(text_in(chain.attr("name"))) {
  for (const nb::handle step : chain.attr("steps")) steps.emplace_back(step);
}

Named<Chain> GivenChain::checked() const {
  Named<Chain> chain{{}, name};
  for (const GivenStep& step : steps) chain.push_back(step.checked());
  return chain;
}

Named<Image> padded(Named<Image> image) {
  if (!image.padding) image.padding = with_padding(image).padding;
  return image;
}

Named<Volume> as_volume(const Named<Image>& image) {
  Volume volume = checked_as_volume(image, image.name);
  volume.grid = image.grid;  // It was checked, and has its world's name.
  return {volume, image.name};
}

Named<LabelMap> as_labels(const Named<Image>& image) { return {to_label_map(image, image.name), image.name}; }

Named<Field> as_field(const Named<Image>& image) {
  Field field = checked_field(Field(image), image.name);
  field.grid = image.grid;
  return {field, image.name};
}

}  // namespace voxflow
