#include "io/transform/transform_file.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/image/formats.h"
#include "io/image/write.h"
#include "io/text/text.h"
#include "io/transform/conventions.h"
#include "io/transform/hdf5_transforms.h"
#include "io/transform/itk_transforms.h"

// ITK's transform IO is not used, even in a helper process. It takes a file that lacks a line as the identity, so a
// guard would have to parse all of this; and it does not know 3D Slicer's inverse kinds.

namespace voxflow {
namespace {

namespace fs = std::filesystem;

std::vector<double> parse_numbers(std::string_view key, std::string_view text) {
  std::optional<std::vector<double>> numbers = to_numbers(text, " \t");
  if (!numbers) throw FileFault("its {} are not all numbers: \"{:.200}\"", key, text);
  return std::move(*numbers);
}

std::vector<ItkTransform> parse_text(const fs::path& path, std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw FileFault("is neither ITK's binary format nor plain text; if it is UTF-16, save it as UTF-8");
  }
  std::vector<ItkTransform> transforms;
  for (const std::string_view line : split_nonblank(without_byte_order_mark(text), "\r\n")) {
    if (line.starts_with('#')) continue;
    const std::size_t colon = line.find(':');
    const std::string_view key = colon == std::string_view::npos ? "" : trimmed(line.substr(0, colon));
    const std::string_view value = trimmed(line.substr(colon + 1));
    if (key == "Transform") {
      transforms.push_back({std::string(value)});
    } else if ((key == "Parameters" || key == "FixedParameters") && !transforms.empty()) {
      auto& numbers = key == "Parameters" ? transforms.back().parameters : transforms.back().fixed;
      if (!numbers.empty()) throw FileFault("has two {} lines for one transform", key);
      numbers = parse_numbers(key, value);
    } else if (transforms.empty() && to_number(split_nonblank(line, " \t").front())) {
      throw FileFault("is a bare matrix, as NiftyReg and FSL write; {}",
                      conversion_advice(path, {Convention::aladin, Convention::flirt}));
    } else if (transforms.empty() && (line.starts_with('(') || line.starts_with("//"))) {
      throw FileFault(
          "is not an ITK transform file; if it is from elastix, `transformix -def all -tp {} -out .` writes its field",
          as_command_word(path));
    } else {
      throw FileFault("is not an ITK transform file: it has the line \"{:.60}\"", line);
    }
  }
  return transforms;
}

/// What precedes the name and the values of a variable in a MATLAB version 4 file.
struct MatHeader {
  static_assert(std::endian::native == std::endian::little);
  static constexpr std::uint32_t doubles = 0;
  static constexpr std::uint32_t floats = 10;

  std::uint32_t type;
  std::uint32_t rows;
  std::uint32_t columns;
  std::uint32_t imaginary;
  std::uint32_t name_length;
};

std::string_view take(std::string_view& bytes, std::size_t size) {
  if (bytes.size() < size) throw FileFault("is truncated");
  const std::string_view taken = bytes.substr(0, size);
  bytes.remove_prefix(size);
  return taken;
}

template <typename Value>
Value take(std::string_view& bytes) {
  Value value;
  std::memcpy(&value, take(bytes, sizeof value).data(), sizeof value);
  return value;
}

std::pair<std::string, std::vector<double>> take_variable(std::string_view& bytes) {
  const auto header = take<MatHeader>(bytes);
  if ((header.type != MatHeader::doubles && header.type != MatHeader::floats) || header.imaginary != 0) {
    throw FileFault("is not an ITK transform file: it holds other than real numbers");
  }
  const std::string name(trimmed(take(bytes, header.name_length)));
  std::vector<double> values;
  while (values.size() < std::uint64_t{header.rows} * header.columns) {
    values.push_back(header.type == MatHeader::floats ? take<float>(bytes) : take<double>(bytes));
  }
  return {name, values};
}

std::vector<ItkTransform> parse_mat(std::string_view bytes) {
  std::vector<ItkTransform> transforms;
  while (!bytes.empty()) {
    auto [name, parameters] = take_variable(bytes);
    transforms.push_back({name, parameters, take_variable(bytes).second});
  }
  return transforms;
}

std::string mat_variable(const std::string& name, const std::vector<double>& values) {
  const MatHeader header{MatHeader::doubles, static_cast<std::uint32_t>(values.size()), 1, 0,
                         static_cast<std::uint32_t>(name.size() + 1)};
  return std::string(reinterpret_cast<const char*>(&header), sizeof header) + name + '\0' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

}  // namespace

bool is_transform_name(const fs::path& path) {
  const std::string extension = extension_of(path);
  return extension == ".mat" || extension == ".tfm" || extension == ".txt";
}

bool is_itk_transform_file(const fs::path& path) {
  return is_transform_name(path) || extension_of(path) == ".h5" || extension_of(path) == ".hdf5";
}

Chain read_transform_parts(const fs::path& path) {
  return naming_file(path, [&] {
    const InputFile file(path);
    const Bytes start = file.read(0, 8);
    if (start.text().starts_with("MATLAB")) throw FileFault("is a MATLAB 5 file, as SPM writes, not an ITK transform");
    if (start.text().starts_with("\x89HDF")) return to_chain(read_hdf5_transforms(path));
    if (is_itk_transform_file(path) && !is_transform_name(path)) throw FileFault("does not start with an HDF5 header");
    const bool is_mat = start.part(1, 3).text() == std::string_view("\0\0\0", 3);
    const Bytes content = file.read();
    return to_chain(is_mat ? parse_mat(content.text()) : parse_text(path, content.text()));
  });
}

Affine read_transform(const fs::path& path) {
  const Chain parts = read_transform_parts(path);
  if (parts.size() > 1 || !std::holds_alternative<Affine>(parts.front())) {
    throw DataError(path, "holds a field or a B-spline, and a linear transform is needed");
  }
  return std::get<Affine>(parts.front());
}

void write_transform(Outputs& outputs, const fs::path& path, const Affine& map) {
  if (!is_transform_name(path) && !is_null_device(path)) {
    throw DataError(path, "a transform's name must end in .mat, .tfm or .txt");
  }
  const ItkTransform transform = to_itk(map);
  if (extension_of(path) == ".mat") {
    write_text(outputs, path,
               mat_variable(transform.name, transform.parameters) + mat_variable("fixed", transform.fixed));
  } else {
    write_text(
        outputs, path,
        fmt::format("#Insight Transform File V1.0\n#Transform 0\nTransform: {}\nParameters: {}\nFixedParameters: {}\n",
                    transform.name, fmt::join(transform.parameters, " "), fmt::join(transform.fixed, " ")));
  }
}

}  // namespace voxflow
