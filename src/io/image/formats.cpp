#include "io/image/formats.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/image/dicom/dicom_file.h"
#include "io/image/dicom/dicom_image.h"
#include "io/image/itk/itk_formats.h"
#include "io/image/metaimage/metaimage.h"
#include "io/image/nifti/nifti.h"
#include "io/image/nifti/nifti_intents.h"
#include "io/image/nrrd/nrrd.h"
#include "io/image/shear.h"
#include "io/image/tiff/tiff.h"
#include "io/image/tiff/tiff_folder.h"
#include "io/image/tiff/tiff_writer.h"
#include "io/text/text.h"
#include "io/transform/chain_entry.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

template <auto Open>
std::optional<ImageFile> open_only_image(const fs::path& path, const std::string& /*uid*/, const Warn& warn) {
  return Open(path, warn);
}

/// All but DICOM, which is known by its content, whatever its name, and those that are left to ITK.
const std::vector<ImageFormat> image_formats{
    {.title = "NIfTI (.nii, .nii.gz, .hdr with .img)",
     .written_endings = {".nii", ".nii.gz"},
     .other_endings = {".hdr", ".hdr.gz", ".img", ".img.gz"},
     .open = open_only_image<open_nifti_or_pair>,
     .other_file = nifti_other_file,
     .header = nifti_header,
     .channel_order =
         [](const ImageLayout& layout) {
           return is_nifti_colour(layout) ? ChannelOrder::in_voxels : ChannelOrder::after_frames;
         },
     .write = write_nifti},
    {.title = "MetaImage (.mha, .mhd)",
     .written_endings = {".mha"},
     .other_endings = {".mhd"},
     .open = open_only_image<open_metaimage>,
     .other_file = metaimage_data_file,
     .header = metaimage_header},
    {.title = "NRRD (.nrrd, .nhdr)",
     .written_endings = {".nrrd"},
     .other_endings = {".nhdr"},
     .open = open_only_image<open_nrrd>,
     .other_file = nrrd_data_file,
     .header = nrrd_header},
    {.title = "TIFF (.tif, .tiff)",
     .written_endings = {".tif", ".tiff"},
     .other_endings = {".btf", ".tf2", ".tf8", ".lsm"},
     .open = open_tiff,
     .header = tiff_directories,
     .channel_order =
         [](const ImageLayout& layout) {
           return is_tiff_colour(layout) ? ChannelOrder::in_voxels : ChannelOrder::in_slices;
         },
     .holds_vectors = false}};

bool takes(const ImageFormat& format, Content content) { return format.holds_vectors || content == Content::scalars; }

const ImageFormat* format_named(const fs::path& path) {
  const std::string ending = extension_of(path);
  for (const ImageFormat& format : image_formats) {
    if (std::ranges::count(format.written_endings, ending) + std::ranges::count(format.other_endings, ending) > 0)
      return &format;
  }
  return nullptr;
}

bool is_tiff(const fs::path& path) { return format_named(path) == format_named("slice.tif"); }

/// Hidden files are left out: macOS puts a "._" twin beside each file on a foreign disk. Broken links stay in.
template <typename Iterator>
std::vector<fs::path> visible_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : Iterator(folder)) {
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && (entry.is_regular_file() || !entry.exists())) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

bool any_dicom(const std::vector<fs::path>& files) {
  return std::any_of(files.begin(), files.end(), [](const fs::path& file) {
    return file.filename() != "DICOMDIR" && naming_member(file, [&] { return is_dicom(file); });
  });
}

std::vector<fs::path> tiff_files_in(const fs::path& folder) {
  std::vector<fs::path> files = visible_files<fs::directory_iterator>(folder);
  std::erase_if(files, std::not_fn(is_tiff));
  return files;
}

ImageFile open_folder(const fs::path& folder, const std::string& series_uid, const Warn& warn) {
  if (const auto files = dicom_files_at(folder); !files.empty()) return open_dicom_image(files, series_uid, warn);
  if (const auto files = tiff_files_in(folder); !files.empty()) return open_tiff_slices(files, series_uid, warn);
  throw FileFault("is a folder with neither DICOM files nor TIFF slices");
}

/// A file that cannot be opened is left to the reader.
bool may_be_slice(const fs::path& file) {
  try {
    return is_tiff(file) || is_dicom(file);
  } catch (const std::runtime_error&) {
    return true;
  }
}

std::vector<fs::path> slices_in(const fs::path& folder) {
  std::vector<fs::path> files = dicom_files_at(folder);
  if (files.empty()) return tiff_files_in(folder);
  std::erase_if(files, std::not_fn(may_be_slice));
  return files;
}

ImageFile open_as_in_file(const fs::path& path, const std::string& series_uid, const Warn& warn) {
  if (fs::is_directory(path)) return open_folder(path, series_uid, warn);
  if (InputFile(path).size() == 0) throw FileFault("is empty");
  if (const ImageFormat* format = format_named(path)) {
    if (std::optional<ImageFile> image = format->open(path, series_uid, warn)) return std::move(*image);
  }
  if (is_dicom(path)) return open_dicom_image({path}, series_uid, warn);
  if (std::optional<ImageFile> image = open_with_itk(path)) return std::move(*image);
  std::vector<std::string_view> titles;
  titles.reserve(std::size(image_formats));
  for (const ImageFormat& format : image_formats) titles.push_back(format.title);
  throw FileFault("is not {} or DICOM, nor in another format that ITK reads; convert it to NIfTI",
                  fmt::join(titles, ", "));
}

}  // namespace

const ImageFormat& written_format(const fs::path& path, Content content) {
  const ImageFormat* format = format_named(path);
  if (format == nullptr || std::ranges::count(format->written_endings, extension_of(path)) == 0)
    throw DataError(path, "an image's name must end in " + written_endings(content));
  if (!takes(*format, content))
    throw DataError(path, "TIFF cannot hold a field, vectors or tensors; use " + written_endings(content));
  return *format;
}

std::string written_endings(Content content) {
  std::vector<std::string_view> endings;
  for (const ImageFormat& format : image_formats) {
    if (takes(format, content)) std::ranges::copy(format.written_endings, back_inserter(endings));
  }
  return alternatives(endings);
}

std::vector<std::string_view> series_format_names() {
  std::vector<std::string_view> names;
  for (const ImageFormat& format : image_formats) {
    for (const std::string_view ending : format.written_endings) names.push_back(ending.substr(1));
  }
  names.emplace_back("ome.tif");
  return names;
}

std::string extension_of(const fs::path& path) {
  const std::string last = lowered(path.extension());
  return last == ".gz" ? lowered(path.stem().extension()) + last : last;
}

ImageFile open_image(const fs::path& path, const std::string& series_uid, const Warn& warn, OnShear on_shear) {
  return without_shear(open_as_in_file(path, series_uid, warn), on_shear, warn);
}

ImageFile open_image_or_phases(const fs::path& path, const std::string& series_uid, const Warn& warn,
                               OnShear on_shear) {
  const std::vector<fs::path> files = fs::is_directory(path) ? dicom_files_at(path) : std::vector<fs::path>();
  if (files.empty() || !series_uid.empty()) return open_image(path, series_uid, warn, on_shear);
  return without_shear(open_dicom_image_or_phases(files, warn), on_shear, warn);
}

std::vector<fs::path> dicom_files_at(const fs::path& path) {
  if (!fs::is_directory(path)) {
    const bool may_be_dicom = format_named(path) == nullptr && InputFile(path).size() > 0;
    return may_be_dicom && is_dicom(path) ? std::vector{path} : std::vector<fs::path>();
  }
  std::vector<fs::path> files = visible_files<fs::directory_iterator>(path);
  if (any_dicom(files)) return files;
  if (!tiff_files_in(path).empty()) return {};
  // Discs and archives nest their series in subfolders.
  files = visible_files<fs::recursive_directory_iterator>(path);
  return any_dicom(files) ? files : std::vector<fs::path>();
}

std::vector<fs::path> files_of_input(const fs::path& input) {
  const fs::path file = ChainEntry(input).file;
  if (fs::is_directory(file)) return slices_in(file);
  const ImageFormat* format = fs::is_regular_file(file) ? format_named(file) : nullptr;
  return format != nullptr && format->other_file ? std::vector{file, format->other_file(file)} : std::vector{file};
}

std::vector<fs::path> known_files_of_input(const fs::path& input) {
  try {
    return files_of_input(input);
  } catch (const std::runtime_error&) {
    return {input};  // Reading it will say why.
  }
}

}  // namespace voxflow
