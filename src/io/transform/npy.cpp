#include "io/transform/npy.h"

#include <fmt/format.h>

#include <bit>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view npy_magic = "\x93NUMPY";
constexpr std::size_t npy_length_at = npy_magic.size() + 2;

/// From the header, which is a Python dictionary: what stands between `opening` and the next of `closings`.
std::string_view npy_entry(std::string_view header, std::string_view key, char opening, std::string_view closings) {
  const std::string quoted = fmt::format("'{}'", key);
  const std::size_t at = header.find(quoted);
  const std::size_t start = at == std::string_view::npos ? at : header.find(opening, at + quoted.size());
  const std::size_t end = start == std::string_view::npos ? start : header.find_first_of(closings, start + 1);
  if (end == std::string_view::npos) throw FileFault("its NumPy header has no {}", key);
  return trimmed(header.substr(start + 1, end - start - 1));
}

}  // namespace

NumberArray read_npy(const std::filesystem::path& path) {
  const Bytes file = InputFile(path).read();
  const std::string_view bytes = file.text();
  if (!bytes.starts_with(npy_magic) || bytes.size() < npy_length_at + 4) {
    throw FileFault("does not start with a NumPy header");
  }
  const std::size_t length_bytes = bytes[npy_magic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[npy_length_at], length_bytes);
  const std::string_view header = bytes.substr(npy_length_at + length_bytes, length);

  const std::string_view type = npy_entry(header, "descr", '\'', "'");
  if (type != "<f4" && type != "<f8") {
    throw FileFault("holds the type {:.20}; save the array as float32 or float64", type);
  }
  const auto extents = to_numbers(npy_entry(header, "shape", '(', ")"), ",");
  const std::string_view is_fortran = npy_entry(header, "fortran_order", ':', ",}");
  if (!extents || (is_fortran != "True" && is_fortran != "False")) throw FileFault("its NumPy header is damaged");

  NumberArray array{{}, {}, type == "<f4" ? PixelType::float32 : PixelType::float64};
  auto needed = static_cast<double>(pixel_bytes(array.type));
  for (const double extent : *extents) {
    array.shape.push_back(checked_extent(extent));
    needed *= extent;
  }
  array.values = file.part(npy_length_at + length_bytes + length);
  if (needed != static_cast<double>(array.values.size())) {
    throw FileFault("is truncated or damaged: its header calls for {} bytes of values, and there are {}", needed,
                    array.values.size());
  }
  array.strides = dense_strides(array.shape, is_fortran == "True");
  return array;
}

std::string npy_content(const NumberArray& array) {
  constexpr std::size_t values_at = 128;
  constexpr std::size_t length = values_at - npy_length_at - 2;
  const std::string dictionary =
      fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({}), }}", fmt::join(array.shape, ", "));
  std::string content =
      fmt::format("{}\1{}{}{}{:{}}\n", npy_magic, '\0', static_cast<char>(length), '\0', dictionary, length - 1);
  content += array.values.text();
  return content;
}

}  // namespace voxflow
