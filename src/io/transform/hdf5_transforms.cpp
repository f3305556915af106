#include "io/transform/hdf5_transforms.h"

#include <hdf5.h>

#include "io/files/file_fault.h"
#include "io/helper_tasks.h"

// HDF5 can crash or loop on a damaged file, so it runs only in a helper process. Its end releases its handles.

namespace voxflow {
namespace {

template <typename Result>
Result unless_hdf5_failed(Result result) {
  if (result < 0) throw FileFault("is truncated or damaged: HDF5 cannot read it");
  return result;
}

constexpr std::size_t hdf5_spare_bytes = 256 << 20;
constexpr long hdf5_spare_seconds = 2;

hid_t open_hdf5_file(const std::filesystem::path& path) {
  H5PLset_loading_state(0);
  // A lock fails on some network file systems, and a reader needs none.
  const hid_t access = unless_hdf5_failed(H5Pcreate(H5P_FILE_ACCESS));
  H5Pset_file_locking(access, false, true);
  return unless_hdf5_failed(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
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

/// The dataset's name and count of values; a count of 0 if there is none.
nlohmann::json describe_hdf5_numbers(hid_t file, const std::string& group, std::string_view what) {
  // ITK long wrote the second spelling.
  for (const char* prefix : {"Transform", "Tranform"}) {
    const std::string name = fmt::format("{}/{}{}", group, prefix, what);
    if (unless_hdf5_failed(H5Lexists(file, name.c_str(), H5P_DEFAULT)) > 0) {
      return {{"name", name}, {"count", values_in_dataset(open_hdf5_dataset(file, name))}};
    }
  }
  return {{"count", 0}};
}

std::vector<double> read_hdf5_numbers(HelperProcess& helper, const std::filesystem::path& path,
                                      nlohmann::json dataset) {
  constexpr std::size_t most_floats_in_deflated_byte = 258;
  constexpr std::size_t values_per_second = 500'000;
  const std::size_t count = dataset["count"];
  if (count / most_floats_in_deflated_byte > std::filesystem::file_size(path)) {
    throw FileFault("is truncated or damaged: it claims more parameters than it can hold");
  }
  if (count == 0) return {};
  dataset["path"] = path;
  return helper.ask<double>("hdf5 numbers", dataset, hdf5_spare_seconds + static_cast<long>(count / values_per_second))
      .second;
}

}  // namespace

HelperAnswer hdf5_list_task(const nlohmann::json& request) {
  const MemoryAllowance memory(hdf5_spare_bytes);
  const hid_t file = open_hdf5_file(request.get<std::filesystem::path>());
  constexpr hsize_t most_transforms = 100;
  if (unless_hdf5_failed(H5Lexists(file, "TransformGroup", H5P_DEFAULT)) == 0) {
    throw FileFault("is HDF5, but not an ITK transform file: it has no TransformGroup");
  }
  H5G_info_t members{};
  unless_hdf5_failed(H5Gget_info_by_name(file, "TransformGroup", &members, H5P_DEFAULT));
  if (members.nlinks > most_transforms) {
    throw FileFault("holds {} transforms; the limit is {}", members.nlinks, most_transforms);
  }
  nlohmann::json list;
  for (hsize_t member = 0; member < members.nlinks; ++member) {
    const std::string group = fmt::format("TransformGroup/{}", member);
    list.push_back({{"type", hdf5_transform_type(file, group)},
                    {"parameters", describe_hdf5_numbers(file, group, "Parameters")},
                    {"fixed", describe_hdf5_numbers(file, group, "FixedParameters")}});
  }
  return {list};
}

HelperAnswer hdf5_numbers_task(const nlohmann::json& request) {
  const hsize_t count = request["count"];
  const Bytes numbers(count * sizeof(double));
  const MemoryAllowance memory(hdf5_spare_bytes + 4 * numbers.size());
  const hid_t dataset =
      open_hdf5_dataset(open_hdf5_file(request["path"].get<std::filesystem::path>()), request["name"]);
  unless_hdf5_failed(
      H5Dread(dataset, H5T_NATIVE_DOUBLE, H5Screate_simple(1, &count, nullptr), H5S_ALL, H5P_DEFAULT, numbers.data()));
  H5Dclose(dataset);
  return {nullptr, numbers};
}

std::vector<ItkTransform> read_hdf5_transforms(const std::filesystem::path& path) {
  HelperProcess helper;
  const nlohmann::json list = helper.ask("hdf5 list", path, hdf5_spare_seconds).first;
  std::vector<ItkTransform> transforms;
  transforms.reserve(list.size());
  for (const nlohmann::json& entry : list) {
    transforms.push_back({entry["type"], read_hdf5_numbers(helper, path, entry["parameters"]),
                          read_hdf5_numbers(helper, path, entry["fixed"])});
  }
  return transforms;
}

}  // namespace voxflow
