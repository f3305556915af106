#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cli/commands/commands.h"
#include "cli/flags/verdict_flags.h"
#include "core/error.h"
#include "core/version.h"
#include "device/compiler_tasks.h"
#include "device/driver_limits.h"
#include "io/files/output_file.h"
#include "io/helper_tasks.h"
#include "os/driver_cache.h"
#include "os/memory_limits.h"
#include "os/standard_streams.h"

namespace voxflow {
namespace {

enum ExitCode { Done = 0, Other = 1, Usage = 2, Data = 3, DeviceFault = 4, PoorVerdict = 5 };

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "Usage: voxflow COMMAND [options]\n\nRegisters 3D medical volumes by TV-L1 optical flow, on any OpenCL "
      "device.\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.purpose);
  return text +
         "\n'voxflow COMMAND --help' lists a command's options, and 'voxflow --version' gives the version.\n"
         "Exit codes: 0 done, 2 usage, 3 input or output, 4 device, 5 verdict not met, 1 anything else.\n";
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

void dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands{register_command(), apply_command(),    points_command(),   invert_command(),
                                      compose_command(),  average_command(),  convert_command(),  jacobian_command(),
                                      strain_command(),   stats_command(),    evaluate_command(), series_command(),
                                      batch_command(),    template_command(), devices_command(),  tune_command(),
                                      bench_command()};
  if (words.empty()) throw UsageError("a command is missing");
  if (asks_for_help(words[0]) || words[0] == "help") return fmt::print("{}", overview(commands));
  if (words[0] == "--version") return fmt::print("voxflow {}\n", version());
  const auto command = std::ranges::find(commands, words[0], &Command::name);
  if (command == commands.end()) throw UsageError(fmt::format("there is no command '{}'", words[0]));
  if (std::ranges::any_of(words, asks_for_help)) return fmt::print("{}", help_text(command->syntax));
  command->run(Arguments(command->syntax, {words.begin() + 1, words.end()}));
}

int fail(ExitCode code, const char* message, const char* hint = "") {
  // In pieces, as there may be no memory to join them.
  for (const char* piece : {"voxflow: error: ", message, hint, "\n"}) write_to_stderr(piece);
  return code;
}

}  // namespace
}  // namespace voxflow

int main(int count, char** words) {
  using namespace voxflow;
  constexpr const char* stdout_failure = "cannot write to the standard output";
  reserve_standard_streams();
  const std::string limited = ulimit_hint();
  const std::string crash =
      "voxflow: error: crashed, as OpenCL drivers do when they run out of memory" + limited + "\n";
  try {
    HelperTasks tasks = helper_tasks();
    tasks.merge(compiler_tasks());
    serve_if_helper(count, words, tasks);
    if (!limited.empty()) exit_when_driver_lacks_memory(crash, DeviceFault);
    remove_staged_files_on_signal();
    fit_driver_threads_to_limits();
    // NVIDIA's driver would open eight channels to the GPU, which adds a tenth of a second to the start and the exit.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    const DriverCache driver_cache;
    dispatch({words + 1, words + count});
    return std::fflush(stdout) == 0 ? Done : fail(Data, stdout_failure);
  } catch (const UsageError& error) {
    return fail(Usage, error.what(), " (see --help)");
  } catch (const DataError& error) {
    return fail(Data, error.what());
  } catch (const DeviceError& error) {
    return fail(DeviceFault, error.what(), std::strstr(error.what(), "ulimit") != nullptr ? "" : limited.c_str());
  } catch (const UnmetRequirement& error) {
    return fail(PoorVerdict, error.what());
  } catch (const std::bad_alloc&) {
    return fail(Data, "out of host memory", limited.c_str());
  } catch (const std::system_error& error) {
    if (std::ferror(stdout) != 0) return fail(Data, stdout_failure);
    const bool lacks_thread = error.code() == std::errc::resource_unavailable_try_again;
    return lacks_thread ? fail(Data, "out of host memory or threads", limited.c_str()) : fail(Other, error.what());
  } catch (const std::exception& error) {
    return fail(Other, error.what());
  }
}
