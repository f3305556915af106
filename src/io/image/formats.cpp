#include "io/image/formats.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/image/dicom/dicom_file.h"
#include "io/image/dicom/dicom_series.h"
#include "io/image/metaimage/metaimage.h"
#include "io/image/nifti/nifti.h"
#include "io/image/nrrd/nrrd.h"
#include "io/image/tiff/tiff.h"
#include "io/image/tiff/tiff_folder.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// All but DICOM, which is known by its content, whatever its name.
const std::vector<ImageFormat> image_formats{
    {"NIfTI (.nii, .nii.gz, .hdr with .img)",
     {".nii", ".nii.gz"},
     {".hdr", ".hdr.gz", ".img", ".img.gz"},
     open_nifti_or_pair,
     nifti_other_file,
     nifti_header,
     write_nifti},
    {"MetaImage (.mha, .mhd)", {".mha"}, {".mhd"}, open_metaimage, metaimage_data_file, metaimage_header},
    {"NRRD (.nrrd, .nhdr)", {".nrrd"}, {".nhdr"}, open_nrrd, nrrd_data_file, nrrd_header},
    {"TIFF (.tif, .tiff)", {}, {".tif", ".tiff"}, open_tiff}};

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
  if (const auto files = dicom_files_at(folder); !files.empty()) return open_dicom_series(files, series_uid, warn);
  if (const auto files = tiff_files_in(folder); !files.empty()) return open_tiff_slices(files, warn);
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

}  // namespace

const ImageFormat& written_format(const fs::path& path) {
  const ImageFormat* format = format_named(path);
  if (format != nullptr && std::ranges::count(format->written_endings, extension_of(path)) > 0) return *format;
  throw DataError(path, "an image's name must end in " + written_endings());
}

std::string written_endings() {
  std::vector<std::string_view> endings;
  for (const ImageFormat& format : image_formats) std::ranges::copy(format.written_endings, back_inserter(endings));
  return alternatives(endings);
}

std::vector<std::string_view> series_format_names() {
  std::vector<std::string_view> names;
  for (const ImageFormat& format : image_formats) {
    for (const std::string_view ending : format.written_endings)
      if (format.header) names.push_back(ending.substr(1));
  }
  return names;
}

std::string extension_of(const fs::path& path) {
  const std::string last = lowered(path.extension());
  return last == ".gz" ? lowered(path.stem().extension()) + last : last;
}

ImageFile open_image(const fs::path& path, const std::string& series_uid, const Warn& warn) {
  if (fs::is_directory(path)) return open_folder(path, series_uid, warn);
  if (InputFile(path).size() == 0) throw FileFault("is empty");
  if (const ImageFormat* format = format_named(path)) {
    if (std::optional<ImageFile> image = format->open(path, warn)) return std::move(*image);
  }
  if (is_dicom(path)) return open_dicom_series({path}, series_uid, warn);
  std::vector<std::string_view> titles;
  titles.reserve(std::size(image_formats));
  for (const ImageFormat& format : image_formats) titles.push_back(format.title);
  throw FileFault("is not {} or DICOM", fmt::join(titles, ", "));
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
  if (fs::is_directory(input)) return slices_in(input);
  const ImageFormat* format = fs::is_regular_file(input) ? format_named(input) : nullptr;
  return format != nullptr && format->other_file ? std::vector{input, format->other_file(input)} : std::vector{input};
}

std::vector<fs::path> known_files_of_input(const fs::path& input) {
  try {
    return files_of_input(input);
  } catch (const std::runtime_error&) {
    return {input};  // Reading it will say why.
  }
}

}  // namespace voxflow
