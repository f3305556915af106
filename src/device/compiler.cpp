#include "device/compiler.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "core/parallel.h"
#include "device/compiler_tasks.h"
#include "device/sources.h"
#include "os/driver_cache.h"
#include "os/memory_limits.h"
#include "os/process.h"

namespace voxflow {
namespace {

using Binary = ProgramCache::Binary;

constexpr long seconds_for_a_task = 300;

Binary binary_of(const cl::Program& program) { return program.getInfo<CL_PROGRAM_BINARIES>().at(0); }

std::size_t helpers_for(const DeviceInfo& device, std::size_t programs) {
  // Each needs a thread here, for which such a limit may leave no room.
  if (ulimit_on_memory()) return 0;
  // A helper takes as long to start as a few programs to compile.
  constexpr std::size_t fewest_programs_each = 3;
  // It holds up to half a gigabyte, on the host and on a GPU, and most of the memory is for the job.
  constexpr std::size_t bytes_for_each = std::size_t{2} << 30;
  // A GPU's driver starts them one after another, so more would only wait.
  constexpr std::size_t most_on_gpu = 6;
  const std::size_t processes = std::min<std::size_t>(usable_cores(), programs / fewest_programs_each);
  return std::min({std::max<std::size_t>(processes, 1) - 1, device.is_gpu ? most_on_gpu : SIZE_MAX,
                   std::min(device.host_memory_bytes, device.memory_bytes) / bytes_for_each});
}

/// What a helper keeps between its tasks. Never destroyed: a helper ends without unwinding.
struct HelperState {
  std::optional<DriverCache> cache;
  std::optional<Compiler> compiler;
};

HelperState& helper_state() {
  static auto* const only = new HelperState;
  return *only;
}

nlohmann::json identity_of(const DeviceInfo& device) {
  return {device.number, device.platform, device.name, device.driver};
}

HelperAnswer start_compiler_task(const nlohmann::json& request) {
  // PoCL gets a folder of its own. No driver needs threads or channels to spare, as nothing is launched.
  unsetenv("POCL_CACHE_DIR");
  setenv("POCL_MAX_PTHREAD_COUNT", "1", 1);
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);
  helper_state().cache.emplace();
  for (const DeviceInfo& info : list_devices()) {
    if (identity_of(info) != request) continue;
    const cl::Device device = opencl_device(info);
    helper_state().compiler.emplace(Compiler{cl::Context(device), device, info});
    return {};
  }
  throw DeviceError("the helper does not find the device");
}

HelperAnswer compile_task(const nlohmann::json& request) try {
  const Binary binary = binary_of(helper_state().compiler.value().compile({request.at(0), request.at(1)}));
  const Bytes bytes(binary.size());
  std::ranges::copy(std::as_bytes(std::span(binary)), bytes.data());
  return {{}, bytes};
} catch (const Refusal&) {
  return {};
}

HelperAnswer end_compiler_task(const nlohmann::json& /*request*/) {
  helper_state().cache.reset();
  return {};
}

/// A helper process that has opened the device. Any failure is a std::exception.
class CompilingHelper {
 public:
  CompilingHelper() = default;
  CompilingHelper(const CompilingHelper&) = delete;
  CompilingHelper& operator=(const CompilingHelper&) = delete;
  ~CompilingHelper() {
    try {
      process_.ask("end compiler", {}, seconds_for_a_task);
    } catch (const std::exception&) {
      // It has crashed, and the next run removes its folder.
    }
  }

  void start(const DeviceInfo& device) { process_.ask("start compiler", identity_of(device), seconds_for_a_task); }

  Binary compile(const ProgramText& text) {
    return process_
        .ask<unsigned char>("compile", nlohmann::json::array({text.source, text.options}), seconds_for_a_task)
        .second;
  }

 private:
  HelperProcess process_;
};

}  // namespace

HelperTasks compiler_tasks() {
  return {{"start compiler", start_compiler_task}, {"compile", compile_task}, {"end compiler", end_compiler_task}};
}

cl::Program Compiler::compile(const ProgramText& text) const {
  const auto built = [&](const std::string& source, const std::string& options) {
    cl::Program program(context, source);
    // The wrapper's build() would ask for a log that may not exist, and report that failure in place of this one.
    const cl_int status = clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) throw Refusal{program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device)};
    if (status != CL_SUCCESS) throw cl::Error(status, "clBuildProgram");
    return program;
  };
  if (info.is_pocl()) {
    try {
      // The option is the guard of PoCL's header.
      return built(std::string(embedded_sources().at("builtins.cl")) + text.source, text.options + " -D_OPENCL_H_");
    } catch (const Refusal&) {
      // The kernel may need more of the header.
    }
  }
  return built(text.source, text.options);
}

std::vector<Binary> Compiler::compile_together(std::span<const ProgramText> texts) const {
  std::vector<Binary> binaries(texts.size());
  const std::size_t wanted_helpers = helpers_for(info, texts.size());
  std::atomic<std::size_t> helpers = wanted_helpers;
  std::atomic<std::size_t> next = 0;
  const auto work_through = [&](const auto& compile_one) {
    for (std::size_t number = next++; number < texts.size() && helpers > 0; number = next++)
      binaries[number] = compile_one(texts[number]);
  };
  const auto compile_here = [&](const ProgramText& text) {
    try {
      return binary_of(compile(text));
    } catch (const Refusal&) {
      return Binary();
    } catch (const cl::Error&) {
      return Binary();
    }
  };
  parallel_for(1 + wanted_helpers, [&](std::size_t worker) {
    if (worker == 0) return work_through(compile_here);
    if (next >= texts.size()) return;
    try {
      CompilingHelper helper;
      helper.start(info);
      work_through([&](const ProgramText& text) { return helper.compile(text); });
    } catch (const std::exception&) {
      --helpers;
    }
  });
  return binaries;
}

}  // namespace voxflow
