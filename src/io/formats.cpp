#include "io/formats.h"

#include "io/file_fault.h"
#include "io/metaimage.h"
#include "io/nifti.h"
#include "io/nrrd.h"
#include "io/text.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code missing;
  return fs::equivalent(a, b, missing);
}

}  // namespace

std::string extension_of(const fs::path& path) {
  const std::string last = lower_case(path.extension().string());
  return last == ".gz" ? lower_case(path.stem().extension().string()) + last : last;
}

ImageFile open_image(const fs::path& path, const std::string& /*series_uid*/, const Warn& warn) {
  if (Bytes::of_file(path).size() == 0) throw FileFault("is empty");
  const std::string extension = extension_of(path);
  if (extension == ".nii" || extension == ".nii.gz") return open_nifti(path, warn);
  if (extension == ".mha" || extension == ".mhd") return open_metaimage(path, warn);
  if (extension == ".nrrd" || extension == ".nhdr") return open_nrrd(path, warn);
  throw FileFault("is not NIfTI (.nii, .nii.gz), MetaImage (.mha, .mhd) or NRRD (.nrrd, .nhdr)");
}

bool is_read_with(const fs::path& input, const fs::path& file) {
  if (is_same_file(input, file)) return true;
  if (!fs::is_regular_file(input)) return false;
  const std::string extension = extension_of(input);
  if (extension == ".mha" || extension == ".mhd") return is_same_file(metaimage_data_file(input), file);
  if (extension == ".nrrd" || extension == ".nhdr") return is_same_file(nrrd_data_file(input), file);
  return false;
}

}  // namespace voxflow
