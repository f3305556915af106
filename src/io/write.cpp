#include "io/write.h"

#include <algorithm>

#include "io/file_fault.h"
#include "io/formats.h"
#include "io/gzip.h"
#include "io/written_headers.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// One run of voxels for each channel.
using Planes = std::vector<std::span<const float>>;

ByteSpan bytes_of(std::string_view text) { return std::as_bytes(std::span(text)); }

void write_interleaved(const Descriptor& file, const Planes& planes) {
  if (planes.size() == 1) return file.write(std::as_bytes(planes[0]));
  constexpr std::size_t voxels_in_cache = 1 << 15;
  const std::size_t channels = planes.size();
  std::vector<float> buffer;
  for (std::size_t start = 0; start < planes[0].size(); start += voxels_in_cache) {
    const std::size_t count = std::min(voxels_in_cache, planes[0].size() - start);
    buffer.resize(count * channels);
    for (std::size_t channel = 0; channel < channels; ++channel) {
      for (std::size_t at = 0; at < count; ++at) buffer[at * channels + channel] = planes[channel][start + at];
    }
    file.write(std::as_bytes(std::span(buffer)));
  }
}

void write_image(const Descriptor& file, const std::string& extension, const Grid& grid, const Planes& planes) {
  const int channels = static_cast<int>(planes.size());
  if (extension == ".mha" || extension == ".nrrd") {
    file.write(bytes_of(extension == ".mha" ? metaimage_header(grid, channels) : nrrd_header(grid, channels)));
    return write_interleaved(file, planes);
  }
  const std::string header = nifti_header(grid, channels);
  std::vector<ByteSpan> parts{bytes_of(header)};
  for (const auto plane : planes) parts.push_back(std::as_bytes(plane));
  if (extension == ".nii.gz") return write_gzip(file, parts);
  for (const ByteSpan part : parts) file.write(part);
}

template <typename Write>
void write_staged(Outputs& outputs, const fs::path& path, Write write) {
  const fs::path staged = outputs.stage(path);
  naming_file(path, [&] {
    Descriptor file = Descriptor::for_writing(staged);
    write(file);
    file.close();
  });
}

void write_planes(Outputs& outputs, const fs::path& path, const Grid& grid, const Planes& planes) {
  check_image_name(path);
  for (const auto plane : planes) {
    if (plane.size() != grid.voxels()) throw std::logic_error(path.string() + ": the voxels do not fill the grid");
  }
  if (is_null_device(path)) return;
  write_staged(outputs, path, [&](const Descriptor& file) { write_image(file, extension_of(path), grid, planes); });
}

}  // namespace

void check_image_name(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".nii" || extension == ".nii.gz" || extension == ".mha" || extension == ".nrrd") return;
  if (!is_null_device(path)) throw DataError(path, "an image's name must end in .nii, .nii.gz, .mha or .nrrd");
}

void write_volume(Outputs& outputs, const fs::path& path, const Volume& volume) {
  write_planes(outputs, path, volume.grid, {volume.voxels});
}

void write_field(Outputs& outputs, const fs::path& path, const Field& field) {
  write_planes(outputs, path, field.grid, {field.components[0], field.components[1], field.components[2]});
}

void write_text(Outputs& outputs, const fs::path& path, std::string_view text) {
  write_staged(outputs, path, [&](const Descriptor& file) { file.write(bytes_of(text)); });
}

}  // namespace voxflow
