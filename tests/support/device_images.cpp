#include "support/device_images.h"

#include <cmath>
#include <cstring>
#include <random>

namespace voxflow {
namespace {

// Set bits are a NaN in both formats.
constexpr std::byte poison{0xff};

/// Rounds towards zero.
std::uint16_t to_half(double value) {
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isnan(value)) return 0x7e00;
  if (std::abs(value) >= 65536) return sign | 0x7c00;
  const int exponent = std::ilogb(std::max(std::abs(value), 0x1p-14));
  return sign | (1024 * (exponent + 14) + static_cast<int>(std::ldexp(std::abs(value), 10 - exponent)));
}

double from_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits & 0x8000) != 0 ? -size : size;
}

/// Restates cl/include/layout.cl.
std::size_t byte_offset(const Device& device, const Planes& planes, const Voxel& voxel, int component) {
  constexpr int margin = 64;
  const auto [x, y, z] = voxel;
  const Layout& layout = planes.layout;
  const int brick = y / 8 * (layout.row / 8) + x / 8;
  const int in_slice = device.tuning().bricks() ? 64 * brick + 8 * (y % 8) + x % 8 : y * layout.row + x;
  return planes.element_bytes() * (component * layout.plane + margin + z * layout.slice + in_slice);
}

}  // namespace

Planes poisoned_planes(Device& device, const Size3& size, int components, Format format) {
  Planes planes = device.allocate(size, components, format);
  device.write(planes.buffer, std::vector(planes.bytes(), poison));
  return planes;
}

Planes to_device(Device& device, const reference::Image& image, Format format) {
  Planes planes = device.allocate(image.size, image.components, format);
  std::vector bytes(planes.bytes(), poison);
  for (int component = 0; component < image.components; ++component) {
    for_each_voxel(image.size, [&](const Voxel& voxel) {
      const auto store = [&](auto element) {
        std::memcpy(&bytes.at(byte_offset(device, planes, voxel, component)), &element, sizeof element);
      };
      const double value = image.at(voxel, component);
      format == Format::Half ? store(to_half(value)) : store(static_cast<float>(value));
    });
  }
  device.write(planes.buffer, bytes);
  return planes;
}

reference::Image from_device(Device& device, const Planes& planes) {
  std::vector<std::byte> bytes(planes.bytes());
  device.read(planes.buffer, bytes);
  return reference::tabulate(planes.size(), planes.components, [&](const Voxel& voxel, int component) {
    const auto load = [&](auto element) {
      std::memcpy(&element, &bytes.at(byte_offset(device, planes, voxel, component)), sizeof element);
      return element;
    };
    return planes.format == Format::Half ? from_half(load(std::uint16_t{})) : load(float{});
  });
}

reference::Image noise_image(const Size3& size, int components, double low, double high, unsigned seed) {
  std::mt19937 engine(seed);
  reference::Image image(size, components);
  for (double& value : image.values) {
    value = from_half(to_half(std::lerp(low, high, std::ldexp(static_cast<double>(engine()), -32))));
  }
  return image;
}

}  // namespace voxflow
