#include "io/image/formats.h"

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

enum class Format { nifti, nifti_header, nifti_data, metaimage, nrrd, tiff, other };

Format format_named(const fs::path& path) {
  const std::string extension = extension_of(path);
  if (extension == ".nii" || extension == ".nii.gz") return Format::nifti;
  if (extension == ".hdr" || extension == ".hdr.gz") return Format::nifti_header;
  if (extension == ".img" || extension == ".img.gz") return Format::nifti_data;
  if (extension == ".mha" || extension == ".mhd") return Format::metaimage;
  if (extension == ".nrrd" || extension == ".nhdr") return Format::nrrd;
  if (extension == ".tif" || extension == ".tiff") return Format::tiff;
  return Format::other;
}

bool is_tiff(const fs::path& path) { return format_named(path) == Format::tiff; }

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

std::string extension_of(const fs::path& path) {
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) + last : last;
}

ImageFile open_image(const fs::path& path, const std::string& series_uid, const Warn& warn) {
  if (fs::is_directory(path)) return open_folder(path, series_uid, warn);
  if (InputFile(path).size() == 0) throw FileFault("is empty");
  switch (format_named(path)) {
    case Format::nifti:
    case Format::nifti_header:
      return open_nifti(path, warn);
    case Format::metaimage:
      return open_metaimage(path, warn);
    case Format::nrrd:
      return open_nrrd(path, warn);
    case Format::tiff:
      return open_tiff(path, warn);
    case Format::nifti_data:
      if (const fs::path header = nifti_partner(path); fs::exists(header)) {
        return naming_member(header, [&] { return open_nifti(header, warn); });
      }
      break;
    case Format::other:
      break;
  }
  if (is_dicom(path)) return open_dicom_series({path}, series_uid, warn);
  throw FileFault(
      "is not NIfTI (.nii, .nii.gz, .hdr with .img), MetaImage (.mha, .mhd), NRRD (.nrrd, .nhdr), TIFF (.tif, .tiff) "
      "or "
      "DICOM");
}

std::vector<fs::path> dicom_files_at(const fs::path& path) {
  if (!fs::is_directory(path)) {
    const bool may_be_dicom = format_named(path) == Format::other && InputFile(path).size() > 0;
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
  if (!fs::is_regular_file(input)) return {input};
  switch (format_named(input)) {
    case Format::nifti_header:
    case Format::nifti_data:
      return {input, nifti_partner(input)};
    case Format::metaimage:
      return {input, metaimage_data_file(input)};
    case Format::nrrd:
      return {input, nrrd_data_file(input)};
    default:
      return {input};
  }
}

std::vector<fs::path> known_files_of_input(const fs::path& input) {
  try {
    return files_of_input(input);
  } catch (const std::runtime_error&) {
    return {input};  // Reading it will say why.
  }
}

}  // namespace voxflow
