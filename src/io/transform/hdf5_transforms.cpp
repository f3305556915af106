#include "io/transform/hdf5_transforms.h"

#include <hdf5.h>

#include <sstream>

#include "io/files/child_process.h"
#include "io/files/file_fault.h"
#include "os/bytes.h"

// HDF5 can crash or loop on a damaged file, so it runs only in child processes. Their end releases its handles.

namespace voxflow {
namespace {

template <typename Result>
Result unless_hdf5_failed(Result result) {
  if (result < 0) throw FileFault("is truncated or damaged: HDF5 cannot read it");
  return result;
}

/// Runs `task` on the open file, with time and memory enough for that many values.
std::string in_hdf5_child(const std::filesystem::path& path, std::size_t values,
                          const std::function<std::string(hid_t file)>& task) {
  const auto limited = [&](std::size_t) {
    constexpr std::size_t values_per_second = 500'000;
    constexpr std::size_t spare_bytes = 256 << 20;
    const rlim_t seconds = 2 + values / values_per_second;
    const rlimit time{seconds, seconds};
    setrlimit(RLIMIT_CPU, &time);
    const MemoryAllowance memory(spare_bytes + 4 * values * sizeof(double));
    H5PLset_loading_state(0);
    // A lock fails on some network file systems, and a reader needs none.
    const hid_t access = unless_hdf5_failed(H5Pcreate(H5P_FILE_ACCESS));
    H5Pset_file_locking(access, false, true);
    return task(unless_hdf5_failed(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access)));
  };
  return run_in_children(1, limited).front().get();
}

hid_t open_hdf5_dataset(hid_t file, const std::string& name) {
  return unless_hdf5_failed(H5Dopen2(file, name.c_str(), H5P_DEFAULT));
}

std::size_t values_in_dataset(hid_t dataset) {
  return unless_hdf5_failed(H5Sget_simple_extent_npoints(H5Dget_space(dataset)));
}

std::string hdf5_transform_type(hid_t file, const std::string& group) {
  const hid_t dataset = open_hdf5_dataset(file, group + "/TransformType");
  const hid_t type = H5Dget_type(dataset);
  std::string name(256, '\0');
  if (values_in_dataset(dataset) != 1 || H5Tget_class(type) != H5T_STRING || H5Tget_size(type) >= name.size()) {
    throw FileFault("its {}/TransformType is not one name", group);
  }
  const char* text = name.data();
  void* const target = H5Tis_variable_str(type) > 0 ? static_cast<void*>(&text) : name.data();
  unless_hdf5_failed(H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, target));
  return text == nullptr ? "" : text;
}

/// The dataset's name and length, or "- 0".
std::string describe_hdf5_numbers(hid_t file, const std::string& group, std::string_view what) {
  // ITK long wrote the second spelling.
  for (const char* prefix : {"Transform", "Tranform"}) {
    const std::string name = fmt::format("{}/{}{}", group, prefix, what);
    if (unless_hdf5_failed(H5Lexists(file, name.c_str(), H5P_DEFAULT)) > 0) {
      return fmt::format("{} {}", name, values_in_dataset(open_hdf5_dataset(file, name)));
    }
  }
  return "- 0";
}

/// A line for each transform: its parameters, its fixed parameters and its type.
std::string list_hdf5_transforms(hid_t file) {
  constexpr hsize_t most_transforms = 100;
  if (unless_hdf5_failed(H5Lexists(file, "TransformGroup", H5P_DEFAULT)) == 0) {
    throw FileFault("is HDF5, but not an ITK transform file: it has no TransformGroup");
  }
  H5G_info_t members{};
  unless_hdf5_failed(H5Gget_info_by_name(file, "TransformGroup", &members, H5P_DEFAULT));
  if (members.nlinks > most_transforms) {
    throw FileFault("holds {} transforms; the limit is {}", members.nlinks, most_transforms);
  }
  std::string lines;
  for (hsize_t member = 0; member < members.nlinks; ++member) {
    const std::string group = fmt::format("TransformGroup/{}", member);
    lines += fmt::format("{} {} {}\n", describe_hdf5_numbers(file, group, "Parameters"),
                         describe_hdf5_numbers(file, group, "FixedParameters"), hdf5_transform_type(file, group));
  }
  return lines;
}

/// Those that the next two words of the listing describe.
std::vector<double> read_hdf5_numbers(const std::filesystem::path& path, std::istream& listing) {
  constexpr std::size_t most_floats_in_deflated_byte = 258;
  std::string name;
  std::size_t count = 0;
  if (!(listing >> name >> count) || count / most_floats_in_deflated_byte > std::filesystem::file_size(path)) {
    throw FileFault("is truncated or damaged: it claims more parameters than it can hold");
  }
  if (count == 0) return {};
  const Bytes shared = Bytes::shared(count * sizeof(double));
  in_hdf5_child(path, count, [&](hid_t file) {
    const hsize_t room = count;
    unless_hdf5_failed(H5Dread(open_hdf5_dataset(file, name), H5T_NATIVE_DOUBLE, H5Screate_simple(1, &room, nullptr),
                               H5S_ALL, H5P_DEFAULT, shared.data()));
    return "";
  });
  const auto* const numbers = reinterpret_cast<const double*>(shared.data());
  return {numbers, numbers + count};
}

}  // namespace

std::vector<ItkTransform> read_hdf5_transforms(const std::filesystem::path& path) {
  std::istringstream listing(in_hdf5_child(path, 0, list_hdf5_transforms));
  std::vector<ItkTransform> transforms;
  while (listing.peek() != EOF) {
    ItkTransform& transform = transforms.emplace_back();
    transform.parameters = read_hdf5_numbers(path, listing);
    transform.fixed = read_hdf5_numbers(path, listing);
    std::getline(listing.ignore(), transform.name);
  }
  return transforms;
}

}  // namespace voxflow
