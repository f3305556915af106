#include "io/vtk/vtk_image.h"

#include <fmt/format.h>

#include <bit>
#include <pugixml.hpp>
#include <sstream>

#include "core/parallel.h"
#include "core/text/text.h"
#include "io/files/file_fault.h"
#include "io/files/ordered_write.h"

namespace voxflow {
namespace {

/// In the order of `PixelType`.
constexpr std::array vtk_type_names{"UInt8", "Int8",   "UInt16", "Int16",   "UInt32",
                                    "Int32", "UInt64", "Int64",  "Float32", "Float64"};

std::size_t vtk_tuple_bytes(const VtkArray& array) {
  return array.components.size() * pixel_bytes(array.components[0].type);
}

void describe_vtk_arrays(pugi::xml_node points, const Grid& grid, const std::vector<VtkArray>& arrays) {
  std::size_t offset = 0;
  for (const VtkArray& array : arrays) {
    if (!array.role.empty()) points.append_attribute(array.role.c_str()) = array.name.c_str();
    pugi::xml_node node = points.append_child("DataArray");
    node.append_attribute("type") = vtk_type_names[static_cast<int>(array.components[0].type)];
    node.append_attribute("Name") = array.name.c_str();
    node.append_attribute("NumberOfComponents") = array.components.size();
    node.append_attribute("format") = "appended";
    node.append_attribute("offset") = offset;
    offset += sizeof(std::uint64_t) + grid.voxels() * vtk_tuple_bytes(array);
  }
}

/// The whole file without its values, which belong after the last underscore.
std::string vtk_image_xml(const Grid& grid, const std::vector<VtkArray>& arrays) {
  const auto listed = [](const Vec3& vector) { return fmt::format("{}", fmt::join(vector.values, " ")); };
  const std::string extent = fmt::format("0 {} 0 {} 0 {}", grid.size[0] - 1, grid.size[1] - 1, grid.size[2] - 1);
  const Mat3& axes = grid.direction;
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("VTKFile");
  root.append_attribute("type") = "ImageData";
  root.append_attribute("version") = "1.0";
  root.append_attribute("byte_order") = std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian";
  root.append_attribute("header_type") = "UInt64";
  pugi::xml_node image = root.append_child("ImageData");
  image.append_attribute("WholeExtent") = extent.c_str();
  image.append_attribute("Origin") = listed(grid.origin).c_str();
  image.append_attribute("Spacing") = listed(grid.spacing).c_str();
  image.append_attribute("Direction") =
      fmt::format("{} {} {}", listed(axes[0]), listed(axes[1]), listed(axes[2])).c_str();
  pugi::xml_node piece = image.append_child("Piece");
  piece.append_attribute("Extent") = extent.c_str();
  describe_vtk_arrays(piece.append_child("PointData"), grid, arrays);
  pugi::xml_node values = root.append_child("AppendedData");
  values.append_attribute("encoding") = "raw";
  values.text() = "\n_\n";
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

/// Its length in bytes, and then each point's components together.
void write_vtk_values(const Descriptor& file, std::size_t points, const VtkArray& array) {
  const std::uint64_t bytes = points * vtk_tuple_bytes(array);
  file.write(std::as_bytes(std::span(&bytes, 1)));
  write_in_order(file, (points + run_length - 1) / run_length, [&](std::size_t run) {
    const std::size_t first = run * run_length;
    const std::size_t count = std::min(run_length, points - first);
    std::vector<std::byte> tuples(count * vtk_tuple_bytes(array));
    std::byte* start = tuples.data();
    for (const Pixels& component : array.components) {
      copy_pixels(component.from(first), {start, component.type, array.components.size()}, count);
      start += pixel_bytes(component.type);
    }
    return tuples;
  });
}

}  // namespace

bool has_vtk_image_name(const std::filesystem::path& path) { return lowered(path.extension()) == ".vti"; }

std::vector<Pixels> vtk_tensor_components(const Image& tensor) {
  const auto entry = [&](int channel) { return tensor.volume(0, channel); };
  return {entry(0), entry(3), entry(5), entry(1), entry(4), entry(2)};
}

void write_vtk_image(Outputs& outputs, const std::filesystem::path& path, const Grid& grid,
                     const std::vector<VtkArray>& arrays) {
  const std::string xml = vtk_image_xml(grid, arrays);
  const std::size_t values_at = xml.rfind('_') + 1;
  const std::filesystem::path staged = outputs.stage(path);
  naming_file(path, [&] {
    Descriptor file(staged, Descriptor::Access::Fill);
    file.write(bytes_of(xml).first(values_at));
    for (const VtkArray& array : arrays) write_vtk_values(file, grid.voxels(), array);
    file.write(bytes_of(xml).subspan(values_at));
    file.close();
  });
}

}  // namespace voxflow
