#include "io/image/itk/itk_tasks.h"

#include <dlfcn.h>

#include <algorithm>
#include <regex>

#include "core/version.h"
#include "io/files/file_fault.h"
#include "io/helper_tasks.h"
#include "io/text/text.h"

namespace voxflow {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ItkHeader, reader, size, spacing, origin, axes, component, component_bytes, pixel,
                                   components, notes)

namespace {

constexpr std::size_t itk_spare_bytes = 512 << 20;

long itk_seconds(std::size_t bytes) { return static_cast<long>(10 + bytes / 200'000); }

/// From beside the program, as in a build folder, or from where it is installed.
const ItkReaders& loaded_itk_readers() {
  const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  const std::string name = fmt::format("voxflow-itk-{}.so", version());
  const std::filesystem::path file = exists(folder / name) ? folder / name : folder / "../lib/voxflow" / name;
  // ITK would load any library that this names.
  unsetenv("ITK_AUTOLOAD_PATH");
  void* const module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = module == nullptr ? nullptr : dlsym(module, "voxflow_itk_readers");
  if (entry == nullptr) {
    throw FileFault(
        "is not NIfTI, MetaImage, NRRD, TIFF or DICOM, and the module for other formats cannot be loaded: {}",
        dlerror());
  }
  return *reinterpret_cast<decltype(&voxflow_itk_readers)>(entry)();
}

std::string_view itk_format_name(std::string_view reader) { return reader.substr(0, reader.find("ImageIO")); }

/// ITK does not tell a damaged file from a variant that it lacks.
ItkHeader read_or_explain(const ItkReaders& readers, const nlohmann::json& request, const Bytes& voxels = {}) {
  const std::string reader = request["reader"];
  try {
    return readers.read(reader, request["path"], voxels.data(), voxels.size());
  } catch (const std::runtime_error& error) {
    static const std::regex object_address(R"(^[\s\S]*?\(0x[0-9a-f]+\): )");
    const std::string cause = std::regex_replace(std::string(error.what()).substr(0, 500), object_address, "");
    const std::vector<std::string_view> lines = split_nonblank(cause, "\n");
    throw FileFault(
        "ITK cannot read it as an image in {} ({:.200}); if other programs can, convert it to NIfTI with one",
        itk_format_name(reader), lines.empty() ? "no cause is given" : lines[0]);
  }
}

}  // namespace

HelperAnswer itk_header_task(const nlohmann::json& request) {
  const ItkReaders& readers = loaded_itk_readers();
  const MemoryAllowance memory(itk_spare_bytes + 16 * file_size(request["path"].get<std::filesystem::path>()));
  std::string reader = request["reader"];
  if (reader.empty()) reader = readers.recognise(request["path"]);
  if (reader.empty()) return {};
  if (!readers.has(reader))
    throw FileFault("is {}, which this build of voxflow does not read; convert it to NIfTI", itk_format_name(reader));
  return {read_or_explain(readers, {{"path", request["path"]}, {"reader", reader}})};
}

HelperAnswer itk_voxels_task(const nlohmann::json& request) {
  const ItkReaders& readers = loaded_itk_readers();
  const Bytes voxels(request["bytes"].get<std::size_t>());
  const MemoryAllowance memory(itk_spare_bytes + 16 * voxels.size());
  // Some readers stop at the end of a short file without a word, and leave the last voxels as they were.
  const std::span<std::byte> last = voxels.span().last(std::min<std::size_t>(voxels.size(), 8));
  const auto ending_after = [&](std::byte filler) {
    std::ranges::fill(last, filler);
    read_or_explain(readers, request, voxels);
    return std::vector(last.begin(), last.end());
  };
  constexpr std::byte filler{0xa5};
  const std::vector<std::byte> ending = ending_after(filler);
  if (std::ranges::count(ending, filler) > 0 && ending != ending_after(~filler))
    throw FileFault("is truncated: it has fewer voxels than its header calls for");
  return {nullptr, voxels};
}

std::optional<ItkHeader> read_itk_header(const std::filesystem::path& path, const std::string& reader) {
  const nlohmann::json header =
      HelperProcess().ask("itk header", {{"path", path}, {"reader", reader}}, itk_seconds(file_size(path))).first;
  return header.is_null() ? std::nullopt : std::optional(header.get<ItkHeader>());
}

std::vector<std::byte> read_itk_voxels(const std::filesystem::path& path, const std::string& reader,
                                       std::size_t bytes) {
  return HelperProcess()
      .ask("itk voxels", {{"path", path}, {"reader", reader}, {"bytes", bytes}}, itk_seconds(bytes))
      .second;
}

}  // namespace voxflow
