#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace voxflow {

enum class PixelType { uint8, int8, uint16, int16, uint32, int32, uint64, int64, float32, float64 };

inline constexpr std::array<std::string_view, 10> pixel_type_names{"uint8", "int8",   "uint16", "int16",   "uint32",
                                                                   "int32", "uint64", "int64",  "float32", "float64"};

/// Calls `visitor` with a zero of the C++ type.
template <typename Visitor>
auto visit_pixel_type(PixelType type, Visitor visitor) {
  // clang-format off
  switch (type) {
    case PixelType::uint8: return visitor(std::uint8_t{});
    case PixelType::int8: return visitor(std::int8_t{});
    case PixelType::uint16: return visitor(std::uint16_t{});
    case PixelType::int16: return visitor(std::int16_t{});
    case PixelType::uint32: return visitor(std::uint32_t{});
    case PixelType::int32: return visitor(std::int32_t{});
    case PixelType::uint64: return visitor(std::uint64_t{});
    case PixelType::int64: return visitor(std::int64_t{});
    case PixelType::float32: return visitor(float{});
    default: return visitor(double{});
  }
  // clang-format on
}

inline std::size_t pixel_bytes(PixelType type) {
  return visit_pixel_type(type, [](auto pixel) { return sizeof pixel; });
}

inline bool is_integer(PixelType type) { return type < PixelType::float32; }

inline std::string_view name_of(PixelType type) { return pixel_type_names[static_cast<int>(type)]; }

inline std::optional<PixelType> parse_pixel_type(std::string_view name) {
  for (std::size_t at = 0; at < pixel_type_names.size(); ++at) {
    if (pixel_type_names[at] == name) return static_cast<PixelType>(at);
  }
  return std::nullopt;
}

}  // namespace voxflow
