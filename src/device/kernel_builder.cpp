#include "device/kernel_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text/text.h"
#include "device/driver_limits.h"
#include "device/sources.h"
#include "os/memory_limits.h"

namespace voxflow {

/// Why one shape does not work.
struct KernelBuilder::Misfit {
  std::string reason;
  bool needs_smaller_tile = false;
  bool may_be_source_error = false;
};

namespace {

/// The number before `unit` in NVIDIA's verbose build log.
std::optional<int> number_before(std::string_view log, std::string_view unit) {
  const std::size_t end = log.find(unit);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view before = log.substr(0, end);
  return parse_number<int>(before.substr(before.find_last_not_of("0123456789") + 1));
}

bool blames_local_memory(const std::string& log) {
  const std::string text = lowered(log);
  return text.find("shared") != std::string::npos || text.find("local memory") != std::string::npos;
}

}  // namespace

std::string Kernel::variant() const {
  std::string text;
  for (const Define& define : defines) text += (text.empty() ? "" : " ") + define.text;
  return text;
}

KernelBuilder::KernelBuilder(Compiler compiler, Tuning tuning, ProgramCache cache)
    : compiler_(std::move(compiler)), tuning_(std::move(tuning)), cache_(std::move(cache)) {}

BuiltKernel KernelBuilder::build(const Kernel& kernel) const {
  const DeviceInfo& info = compiler_.info;
  std::string adjustment;
  // Compilers refuse too large a shape just as they refuse a typo, but only a typo fails in every shape.
  bool is_source_error = true;
  for (Shape shape = tuning_.shape_of(kernel.name);;) {
    try {
      BuiltKernel built = build_in_shape(kernel, shape);
      built.report.adjustment = adjustment;
      return built;
    } catch (const Misfit& misfit) {
      std::optional<Shape> smaller = misfit.needs_smaller_tile ? std::nullopt : with_smaller_group(shape);
      if (!smaller) smaller = with_smaller_tile(shape);
      if (adjustment.empty()) adjustment = misfit.reason;
      is_source_error = is_source_error && misfit.may_be_source_error;
      if (!smaller && is_source_error)
        throw DeviceError(
            fmt::format("the kernel '{}' does not compile for {}; {}", kernel.name, info.name, adjustment));
      if (!smaller) {
        throw DeviceError(fmt::format("the kernel '{}' does not fit {} in any shape: with the smallest tile, {}",
                                      kernel.name, info.name, misfit.reason));
      }
      shape = *smaller;
    }
  }
}

BuiltKernel KernelBuilder::build_in_shape(const Kernel& kernel, const Shape& shape) const try {
  const DeviceInfo& info = compiler_.info;
  const cl::Device& device = compiler_.device;
  const std::size_t items = voxel_count(shape.group);
  const auto require_items = [](std::size_t need, std::size_t limit, std::string_view whose) {
    if (need > limit) throw Misfit{fmt::format("it needs {} work-items, and {} limit is {}", need, whose, limit)};
  };
  require_items(items, info.group_items, "the device's");
  for (int axis = 0; axis < 3; ++axis) require_items(shape.group[axis], info.group_size[axis], "one axis's");

  const cl::Program program = program_of(text_of(kernel, shape));
  BuiltKernel built{cl::Kernel(program, std::string(kernel.name).c_str()),
                    {std::string(kernel.name), kernel.variant(), shape}};
  require_items(items, built.kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device), "the compiled kernel's own");

  KernelReport& report = built.report;
  report.local_bytes = built.kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device);
  if (report.local_bytes > info.local_bytes) {
    throw Misfit{fmt::format("it needs {} bytes of local memory, and the device's limit is {}", report.local_bytes,
                             info.local_bytes),
                 true};
  }
  report.private_bytes = built.kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device);
  if (info.takes_nvidia_options) {
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
    report.registers = number_before(log, " registers");
    report.spilled_bytes = number_before(log, " bytes spill stores");
  }
  return built;
} catch (const Refusal& refusal) {
  const bool is_too_large = blames_local_memory(refusal.log);
  throw Misfit{"the compiler refuses it: " + refusal.log, is_too_large, !is_too_large};
} catch (const cl::Error& error) {
  // That is how Intel's driver refuses too much local memory.
  if (error.err() != CL_OUT_OF_RESOURCES || tuning_.schedule == Schedule::Rows) throw;
  throw Misfit{describe(error), true};
}

ProgramText KernelBuilder::text_of(const Kernel& kernel, const Shape& shape) const {
  const DeviceInfo& info = compiler_.info;
  std::string options = fmt::format(
      "-cl-std=CL1.2 -cl-denorms-are-zero -DTILES={:d} -DROWS={:d} -DBRICKS={:d} -DLANES={} -DLOCAL_BYTES={}",
      tuning_.schedule == Schedule::Tiles, tuning_.schedule == Schedule::Rows, tuning_.bricks(), shape.lanes,
      info.local_bytes);
  for (int axis = 0; axis < 3; ++axis) {
    options += fmt::format(" -DTILE_{0}={1} -DGROUP_{0}={2}", "XYZ"[axis], shape.tile[axis], shape.group[axis]);
  }
  for (const Define& define : kernel.defines) options += " -D" + define.text;
  if (info.takes_nvidia_options) options += " -cl-nv-verbose";
  if (info.takes_nvidia_options && shape.registers > 0)
    options += fmt::format(" -DCAPS_REGISTERS=1 -cl-nv-maxrregcount={}", shape.registers);
  return {
      with_includes(kernel.source.empty() ? embedded_sources().at(std::string(kernel.name) + ".cl") : kernel.source),
      options};
}

std::string KernelBuilder::key_of(const ProgramText& text) const {
  const DeviceInfo& info = compiler_.info;
  return fmt::format("{}\n{}\n{}\n{}\n{}", info.platform, info.name, info.driver, text.options, text.source);
}

cl::Program KernelBuilder::program_of(const ProgramText& text) const {
  const std::string key = key_of(text);
  const auto binary = unstored_.contains(key) ? unstored_.at(key) : cache_.find(key);
  require_room_to_build(binary.has_value());
  const InDriver in_driver;
  if (binary) {
    require_room_to_unpack(compiler_.info, binary->size());
    try {
      cl::Program program(compiler_.context, {compiler_.device}, {*binary});
      program.build({compiler_.device}, text.options.c_str());
      return program;
    } catch (const cl::Error&) {
      // The driver no longer takes its own binary; the source below replaces it.
    }
  }
  cl::Program program = compiler_.compile(text);
  if (cache_.enabled()) cache_.store(key, program.getInfo<CL_PROGRAM_BINARIES>().at(0));
  return program;
}

bool KernelBuilder::is_compiled(const Kernel& kernel) const {
  const std::string key = key_of(text_of(kernel, tuning_.shape_of(kernel.name)));
  return cache_.has(key) || unstored_.contains(key);
}

void KernelBuilder::compile_together(std::span<const Kernel> kernels) {
  std::vector<ProgramText> texts;
  for (const Kernel& kernel : kernels) {
    if (!is_compiled(kernel)) texts.push_back(text_of(kernel, tuning_.shape_of(kernel.name)));
  }
  // Longer sources tend to take longer, and none of those should be left to run alone at the end.
  std::ranges::stable_sort(texts, std::greater{}, [](const ProgramText& text) { return text.source.size(); });
  const std::vector<ProgramCache::Binary> binaries = compiler_.compile_together(texts);
  for (std::size_t number = 0; number < texts.size(); ++number) {
    if (binaries[number].empty()) continue;
    const std::string key = key_of(texts[number]);
    cache_.store(key, binaries[number]);
    if (!cache_.has(key)) unstored_[key] = binaries[number];
  }
}

}  // namespace voxflow
