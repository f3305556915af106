#include "device/kernel_builder.h"

#include <fmt/core.h>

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

KernelBuilder::KernelBuilder(cl::Context context, cl::Device device, DeviceInfo info, Tuning tuning, ProgramCache cache)
    : context_(std::move(context)),
      device_(std::move(device)),
      info_(std::move(info)),
      tuning_(std::move(tuning)),
      cache_(std::move(cache)) {}

BuiltKernel KernelBuilder::build(const Kernel& kernel) const {
  const std::string source =
      with_includes(kernel.source.empty() ? embedded_sources().at(std::string(kernel.name) + ".cl") : kernel.source);
  std::string adjustment;
  // Compilers refuse too large a shape just as they refuse a typo, but only a typo fails in every shape.
  bool is_source_error = true;
  for (Shape shape = tuning_.shape_of(kernel.name);;) {
    try {
      BuiltKernel built = build_in_shape(kernel, source, shape);
      built.report.adjustment = adjustment;
      return built;
    } catch (const Misfit& misfit) {
      std::optional<Shape> smaller = misfit.needs_smaller_tile ? std::nullopt : with_smaller_group(shape);
      if (!smaller) smaller = with_smaller_tile(shape);
      if (adjustment.empty()) adjustment = misfit.reason;
      is_source_error = is_source_error && misfit.may_be_source_error;
      if (!smaller && is_source_error)
        throw DeviceError(
            fmt::format("the kernel '{}' does not compile for {}; {}", kernel.name, info_.name, adjustment));
      if (!smaller) {
        throw DeviceError(fmt::format("the kernel '{}' does not fit {} in any shape: with the smallest tile, {}",
                                      kernel.name, info_.name, misfit.reason));
      }
      shape = *smaller;
    }
  }
}

BuiltKernel KernelBuilder::build_in_shape(const Kernel& kernel, const std::string& source, const Shape& shape) const {
  const std::size_t items = voxel_count(shape.group);
  const auto require_items = [](std::size_t need, std::size_t limit, std::string_view whose) {
    if (need > limit) throw Misfit{fmt::format("it needs {} work-items, and {} limit is {}", need, whose, limit)};
  };
  require_items(items, info_.group_items, "the device's");
  for (int axis = 0; axis < 3; ++axis) require_items(shape.group[axis], info_.group_size[axis], "one axis's");

  const cl::Program program = compile(source, options_for(kernel, shape));
  BuiltKernel built{cl::Kernel(program, std::string(kernel.name).c_str()),
                    {std::string(kernel.name), kernel.variant(), shape}};
  require_items(items, built.kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_), "the compiled kernel's own");

  KernelReport& report = built.report;
  report.local_bytes = built.kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_);
  if (report.local_bytes > info_.local_bytes) {
    throw Misfit{fmt::format("it needs {} bytes of local memory, and the device's limit is {}", report.local_bytes,
                             info_.local_bytes),
                 true};
  }
  report.private_bytes = built.kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device_);
  if (info_.registers > 0) {
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
    report.registers = number_before(log, " registers");
    report.spilled_bytes = number_before(log, " bytes spill stores");
  }
  return built;
}

std::string KernelBuilder::options_for(const Kernel& kernel, const Shape& shape) const {
  std::string options = fmt::format(
      "-cl-std=CL1.2 -cl-denorms-are-zero -DTILES={:d} -DROWS={:d} -DBRICKS={:d} -DLANES={} -DLOCAL_BYTES={}",
      tuning_.schedule == Schedule::Tiles, tuning_.schedule == Schedule::Rows, tuning_.bricks(), shape.lanes,
      info_.local_bytes);
  for (int axis = 0; axis < 3; ++axis) {
    options += fmt::format(" -DTILE_{0}={1} -DGROUP_{0}={2}", "XYZ"[axis], shape.tile[axis], shape.group[axis]);
  }
  for (const Define& define : kernel.defines) options += " -D" + define.text;
  if (info_.registers > 0) options += " -cl-nv-verbose";
  if (info_.registers > 0 && shape.registers > 0)
    options += fmt::format(" -DCAPS_REGISTERS=1 -cl-nv-maxrregcount={}", shape.registers);
  return options;
}

cl::Program KernelBuilder::compile(const std::string& source, const std::string& options) const {
  const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}", info_.platform, info_.name, info_.driver, options, source);
  const auto binary = cache_.find(key);
  require_room_to_build(binary.has_value());
  const InDriver in_driver;
  if (binary) {
    require_room_to_unpack(info_, binary->size());
    try {
      cl::Program program(context_, {device_}, {*binary});
      program.build({device_}, options.c_str());
      return program;
    } catch (const cl::Error&) {
      // The driver no longer takes its own binary; the source below replaces it.
    }
  }
  cl::Program program(context_, source);
  try {
    program.build({device_}, options.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_BUILD_PROGRAM_FAILURE) throw;
    const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_);
    throw Misfit{"the compiler refuses it: " + log, blames_local_memory(log), !blames_local_memory(log)};
  }
  if (cache_.enabled()) cache_.store(key, program.getInfo<CL_PROGRAM_BINARIES>().at(0));
  return program;
}

}  // namespace voxflow
