#include "device/drivers.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "core/text/text.h"
#include "os/shared_library.h"

namespace voxflow {
namespace {

using DriverNames = std::vector<std::filesystem::path>;

/// A loader from conda-forge reads only the folder of its own environment.
void add_registered_drivers(DriverNames& drivers) {
  std::error_code ignored;
  const std::filesystem::directory_iterator folder("/etc/OpenCL/vendors", ignored);
  for (const auto& file : std::set<std::filesystem::path>(begin(folder), end(folder))) {
    if (std::string name; file.extension() == ".icd" && std::getline(std::ifstream(file), name) && !name.empty())
      drivers.emplace_back(name);
  }
}

/// pip puts Intel's runtime in PREFIX/lib, and this code in PREFIX/lib/python3.N/site-packages/voxflow.
void add_driver_from_pip(DriverNames& drivers) {
  for (std::filesystem::path place = own_binary(); place.has_relative_path(); place = place.parent_path()) {
    if (place.filename() == "site-packages" || place.filename() == "dist-packages") {
      drivers.push_back(place.parent_path().parent_path().parent_path() / "lib/libintelocl.so");
      return;
    }
  }
}

DriverNames driver_names() {
  DriverNames drivers;
  // Khronos's loader reads this variable, but ocl-icd does not.
  if (const char* names = std::getenv("OCL_ICD_FILENAMES")) {
    for (const std::string_view name : split(names, ':')) {
      if (!name.empty()) drivers.emplace_back(name);
    }
  }
  if (const char* chosen = std::getenv("OCL_ICD_VENDORS"); chosen != nullptr && *chosen != 0) return drivers;
  add_registered_drivers(drivers);
  // Containers get this library from the host, but not the file that registers it.
  drivers.emplace_back("libnvidia-opencl.so.1");
  add_driver_from_pip(drivers);
  return drivers;
}

/// A driver's entry points, as the extension cl_khr_icd defines them.
class InstalledDriver {
 public:
  explicit InstalledDriver(const std::filesystem::path& library)
      : address_of_(reinterpret_cast<void* (*)(const char*)>(find_function(library, "clGetExtensionFunctionAddress"))) {
  }

  /// None if the driver is absent, or finds no hardware.
  std::vector<cl_platform_id> platforms() const {
    const auto list = function<cl_int(cl_uint, cl_platform_id*, cl_uint*)>("clIcdGetPlatformIDsKHR");
    cl_uint count = 0;
    if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
    std::vector<cl_platform_id> found(count);
    if (list(count, found.data(), nullptr) != CL_SUCCESS) return {};
    return found;
  }

  /// Under version 2 of the extension, the loader calls through a table that it gave the platform. This gives it the
  /// driver's own table, with which each platform starts.
  void connect(cl_platform_id platform) const {
    if (const auto set_table = function<cl_int(cl_platform_id, void*)>("clIcdSetPlatformDispatchDataKHR"))
      set_table(platform, *reinterpret_cast<void**>(platform));
  }

 private:
  template <typename Function>
  Function* function(const char* name) const {
    return address_of_ == nullptr ? nullptr : reinterpret_cast<Function*>(address_of_(name));
  }

  void* (*address_of_)(const char*);
};

std::string platform_name(const cl::Platform& platform) {
  try {
    return platform.getInfo<CL_PLATFORM_NAME>();
  } catch (const cl::Error&) {
    return {};  // Listing its devices reports the fault.
  }
}

std::vector<cl::Platform> with_missed_platforms(std::vector<cl::Platform> platforms, const DriverNames& drivers) {
  for (const std::filesystem::path& library : drivers) {
    const InstalledDriver driver(library);
    for (cl_platform_id id : driver.platforms()) {
      if (std::ranges::any_of(platforms, [&](const cl::Platform& known) { return known() == id; })) continue;
      driver.connect(id);
      // A second copy of a driver would list the same devices again.
      const cl::Platform platform(id);
      if (std::ranges::count(platforms, platform_name(platform), platform_name) == 0) platforms.push_back(platform);
    }
  }
  return platforms;
}

std::vector<cl::Platform> platforms_of_loader() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) throw;
  }
  return platforms;
}

}  // namespace

std::vector<cl::Platform> find_platforms() {
  // The names come first, because Khronos's loader cuts OCL_ICD_FILENAMES short when it starts.
  static const DriverNames drivers = driver_names();
  static const std::vector<cl::Platform> platforms = with_missed_platforms(platforms_of_loader(), drivers);
  return platforms;
}

}  // namespace voxflow
