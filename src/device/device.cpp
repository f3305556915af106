#include "device/device.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text/spelling.h"
#include "core/text/text.h"
#include "device/arena.h"
#include "device/driver_limits.h"
#include "device/kernel_builder.h"
#include "device/pending_commands.h"
#include "device/pinned_memory.h"
#include "device/tuning_file.h"

namespace voxflow {

/// Charges its bytes to the device for as long as it lives.
struct Buffer::Handle {
  Handle(cl::Buffer memory, std::size_t size, std::shared_ptr<std::size_t> ledger)
      : buffer(std::move(memory)), bytes(size), live_bytes(std::move(ledger)) {
    *live_bytes += bytes;
  }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { *live_bytes -= bytes; }

  cl::Buffer buffer;
  std::size_t bytes;
  std::shared_ptr<std::size_t> live_bytes;
};

namespace {

struct TimedLaunch {
  std::string name;
  cl::Event event;
  std::size_t bytes;
};

std::string key_of(const Kernel& kernel) { return std::string(kernel.name) + " " + kernel.variant(); }

Tuning tuning_for(const DeviceInfo& info, const DeviceOptions& options) {
  if (options.schedule || options.tile) return choose_tuning(info, options.schedule, options.tile);
  if (!options.tuning_file.empty()) return read_tuning(options.tuning_file);
  std::error_code unreachable;
  const std::filesystem::path stored = stored_tuning_file(info);
  return std::filesystem::exists(stored, unreachable) ? read_tuning(stored) : choose_tuning(info, {}, {});
}

}  // namespace

struct Device::State {
  State(const DeviceInfo& chosen, const Tuning& variants, const DeviceOptions& options,
        const cl::Context* shared = nullptr)
      : info(chosen),
        tuning(variants),
        profile(options.profile),
        caches_kernels(options.cache_kernels),
        max_memory(options.max_memory),
        device(opencl_device(chosen)),
        context(shared != nullptr ? *shared : cl::Context(device)),
        queue(context, device, options.profile ? CL_QUEUE_PROFILING_ENABLE : 0),
        // NVIDIA's driver fails every later call, so there the events would only cost time.
        pending(options.profile || !chosen.platform.starts_with("NVIDIA")),
        builder({context, device, chosen}, variants,
                ProgramCache(options.cache_kernels ? ProgramCache::usual_folder() : "")) {}

  /// In pieces, as NVIDIA's driver never returns from a fill of over 2³¹ values.
  void fill(const Buffer& buffer, cl_uint pattern, std::size_t bytes) {
    constexpr std::size_t piece = std::size_t{1} << 30;
    for (std::size_t first = 0; first < bytes; first += piece) {
      queue.enqueueFillBuffer(buffer.handle->buffer, pattern, first, std::min(piece, bytes - first), nullptr,
                              pending.event_for("fill"));
    }
  }

  BuiltKernel& built(const Kernel& kernel) {
    const std::string key = key_of(kernel);
    if (const auto found = kernels.find(key); found != kernels.end()) return found->second;
    if (!builder.is_compiled(kernel)) compile_foreseen();
    const auto build = [&] { return builder.build(kernel); };
    return kernels.emplace(key, checked(fmt::format("building the kernel '{}'", kernel.name), build)).first->second;
  }

  void foresee(const Kernel& kernel) {
    if (const std::string key = key_of(kernel); !kernels.contains(key)) foreseen.try_emplace(key, kernel);
  }

  void compile_foreseen() {
    try {
      if (const auto rehearse = std::exchange(outlook, {})) rehearse();
    } catch (const std::runtime_error&) {
      // The work itself will say what is wrong with it.
    }
    std::vector<Kernel> due;
    for (const auto& [key, kernel] : std::exchange(foreseen, {})) {
      if (!kernels.contains(key)) due.push_back(kernel);
    }
    builder.compile_together(due);
  }

  /// How many layers of work-groups along z one launch may have.
  int layers_in_launch(const Size3& counts, std::size_t reads_per_group) const {
    if (reads_per_group == 0) return counts[2];
    const std::size_t enough_to_fill_the_device = std::size_t{8} * info.compute_units;
    const std::size_t groups = std::max(info.most_reads_in_launch / reads_per_group, enough_to_fill_the_device);
    const std::size_t layer = std::size_t{1} * counts[0] * counts[1];
    const auto most = static_cast<int>(std::clamp<std::size_t>(groups / layer, 1, counts[2]));
    return pieces(counts[2], pieces(counts[2], most));
  }

  Size3 group_counts(const Kernel& kernel, const Shape& shape, const Size3& domain) const {
    Size3 counts;
    for (int axis = 0; axis < 3; ++axis) counts[axis] = pieces(domain[axis], shape.tile[axis]);
    if (tuning.schedule == Schedule::Rows) counts[0] = 1;
    if (kernel.walks_columns) {
      const int enough_to_fill_the_device = 8 * info.units_for_sums();
      counts[2] = std::clamp(enough_to_fill_the_device / (counts[0] * counts[1]), 1, counts[2]);
    }
    return counts;
  }

  Buffer charged(cl::Buffer memory, std::size_t bytes) {
    Buffer buffer{std::make_shared<Buffer::Handle>(std::move(memory), bytes, live_bytes), bytes};
    peak_bytes = std::max(peak_bytes, *live_bytes);
    return buffer;
  }

  /// For a rehearsal: it has no memory, and is not charged.
  Buffer stand_in(std::size_t bytes) const {
    return {std::make_shared<Buffer::Handle>(cl::Buffer(), 0, live_bytes), bytes};
  }

  DeviceInfo info;
  Tuning tuning;
  bool profile;
  bool caches_kernels;
  std::optional<std::size_t> max_memory;
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  PendingCommands pending;
  KernelBuilder builder;
  std::map<std::string, BuiltKernel> kernels;
  std::map<std::string, Kernel> foreseen;
  std::function<void()> outlook;
  std::map<std::string, Buffer, std::less<>> tables;
  std::size_t table_bytes = 0;
  Buffer scratch;
  std::optional<PinnedMemory> staging;
  std::shared_ptr<std::size_t> live_bytes = std::make_shared<std::size_t>(0);
  std::size_t peak_bytes = 0;
  std::vector<TimedLaunch> launches;
};

Device::Device(const DeviceOptions& options)
    : options_(options), candidates_(rank_devices(list_devices(options.warn), options.selector)) {
  start_next();
}

Device::Device(const DeviceInfo& info, const Tuning& tuning, const DeviceOptions& options)
    : state_(checked("starting " + info.name, [&] { return std::make_unique<State>(info, tuning, options); })) {}

Device::Device(std::unique_ptr<State> state) : state_(std::move(state)) {}

// A GPU runs the queues of one context together, but lets contexts take turns.
std::unique_ptr<Device> Device::sibling() const {
  return checked("starting another queue", [&] {
    const DeviceOptions options{.max_memory = state_->max_memory, .cache_kernels = state_->caches_kernels};
    auto state = std::make_unique<State>(info(), tuning(), options, &state_->context);
    state->kernels = state_->kernels;
    // A kernel object holds its arguments, so threads cannot share one.
    for (auto& [key, built] : state->kernels)
      built.kernel = cl::Kernel(built.kernel.getInfo<CL_KERNEL_PROGRAM>(), built.report.name.c_str());
    return std::unique_ptr<Device>(new Device(std::move(state)));
  });
}

void Device::start_next() {
  const DeviceInfo next = candidates_.front();
  candidates_.erase(candidates_.begin());
  try {
    state_ = checked("starting " + next.name,
                     [&] { return std::make_unique<State>(next, tuning_for(next, options_), options_); });
  } catch (const DeviceError& error) {
    if (!give_way(error.what())) throw;
  }
}

bool Device::give_way(const std::string& cause) {
  if (candidates_.empty()) return false;
  if (options_.warn)
    options_.warn(fmt::format("{}; going on with {} ({})", cause, candidates_[0].name, candidates_[0].kind()));
  if (state_) clFinish(state_->queue());
  start_next();
  return true;
}

void Device::pass_or_give_way(const std::function<void()>& test) {
  try {
    test();
  } catch (const DeviceError& error) {
    if (!give_way(fmt::format("{} fails its self-test: {}", info().name, error.what()))) throw;
    pass_or_give_way(test);
  }
}

// After an error, kernels may still be running, and PoCL crashes if the process ends under them.
Device::~Device() { clFinish(state_->queue()); }

const DeviceInfo& Device::info() const { return state_->info; }
const Tuning& Device::tuning() const { return state_->tuning; }

std::size_t Device::memory_limit() const {
  return std::min(info().memory_bytes, state_->max_memory.value_or(SIZE_MAX));
}

std::size_t Device::free_bytes() const { return memory_limit() - std::min(memory_limit(), *state_->live_bytes); }

void Device::require_memory(std::size_t bytes, std::size_t largest_buffer) const {
  const std::size_t need = *state_->live_bytes + bytes;
  if (state_->max_memory && need > *state_->max_memory) {
    throw DeviceError(fmt::format("too little device memory: the job needs {}, and {} allows {}", format_bytes(need),
                                  setting("max_memory"), format_bytes(*state_->max_memory)));
  }
  if (need > info().memory_bytes) {
    throw DeviceError(fmt::format("too little device memory: the job needs {}, and {} has {}", format_bytes(need),
                                  info().name, format_bytes(info().memory_bytes)));
  }
  if (largest_buffer > info().largest_buffer_bytes) {
    throw DeviceError(fmt::format("too little device memory: the job needs a buffer of {}, and {} allows {}",
                                  format_bytes(largest_buffer), info().name,
                                  format_bytes(info().largest_buffer_bytes)));
  }
}

// The fill also brings a late allocation failure forward.
Buffer Device::create(std::size_t bytes, std::uint32_t pattern) {
  if (arena_ != nullptr && bytes > free_bytes()) arena_->drop_idle_buffers();
  require_memory(bytes, bytes);
  if (info().shares_host_memory) require_room_under_ulimit(bytes, "the device's next buffer");
  return checked(fmt::format("allocating {} of device memory", format_bytes(bytes)), [&] {
    Buffer buffer = state_->charged(cl::Buffer(state_->context, CL_MEM_READ_WRITE, bytes), bytes);
    state_->fill(buffer, pattern, bytes);
    return buffer;
  });
}

Buffer Device::allocate(std::size_t bytes) {
  if (!is_rehearsing()) return create(bytes, 0);
  rehearsal_->allocated_ = rehearsal_->allocated_ + DeviceNeed{bytes, bytes};
  return state_->stand_in(bytes);
}

Planes Device::allocate(const Size3& size, int components, Format format) {
  Planes planes{{}, Layout(size), components, format};
  planes.buffer = allocate(planes.bytes());
  return planes;
}

Buffer Device::lease(std::size_t bytes) {
  if (!is_rehearsing()) return arena_ != nullptr ? arena_->lend(bytes) : create(bytes, not_a_number);
  Buffer buffer = state_->stand_in(bytes);
  rehearsal_->record(buffer);
  return buffer;
}

Planes Device::lease(const Size3& size, int components, Format format) {
  Planes planes{{}, Layout(size), components, format};
  planes.buffer = lease(planes.bytes());
  return planes;
}

std::size_t Device::take_peak_bytes() { return std::exchange(state_->peak_bytes, *state_->live_bytes); }

Buffer Device::table_of_bytes(std::span<const std::byte> bytes) {
  if (is_rehearsing()) return {};
  const std::string_view contents(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  if (const auto found = state_->tables.find(contents); found != state_->tables.end()) return found->second;
  constexpr std::size_t more_than_one_job_uses = 1024;
  // Memory plans leave tables a hundredth of the limit, and a little more.
  state_->table_bytes += bytes.size();
  if (state_->tables.size() > more_than_one_job_uses || state_->table_bytes > memory_limit() / 200 + (1 << 17)) {
    state_->tables.clear();
    state_->table_bytes = bytes.size();
  }
  return checked("uploading a table", [&] {
    cl::Buffer memory(state_->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.size(),
                      const_cast<std::byte*>(bytes.data()));
    return state_->tables[std::string(contents)] = state_->charged(std::move(memory), bytes.size());
  });
}

Buffer Device::scratch(std::size_t bytes) {
  if (state_->scratch.bytes < bytes && !is_rehearsing())
    state_->scratch = allocate(std::max<std::size_t>(bytes, 1 << 16));
  return state_->scratch;
}

std::span<std::byte> Device::staging(std::size_t bytes) {
  if (!state_->staging || state_->staging->bytes().size() < bytes)
    checked("pinning host memory", [&] { state_->staging.emplace(state_->context, state_->queue, bytes); });
  return state_->staging->bytes().first(bytes);
}

void Device::write(const Buffer& buffer, std::span<const std::byte> bytes, std::size_t offset) {
  if (is_rehearsing()) return;
  checked("writing to the device", [&] {
    state_->queue.enqueueWriteBuffer(buffer.handle->buffer, CL_TRUE, offset, bytes.size(), bytes.data(), nullptr,
                                     state_->pending.event_for("write"));
  });
}

void Device::read(const Buffer& buffer, std::span<std::byte> bytes, std::size_t offset) {
  if (is_rehearsing()) return;
  checked("reading from the device", [&] {
    state_->queue.enqueueReadBuffer(buffer.handle->buffer, CL_TRUE, offset, bytes.size(), bytes.data(), nullptr,
                                    state_->pending.event_for("read"));
    state_->pending.require_success();
  });
}

void Device::zero(const Buffer& buffer, std::size_t bytes) {
  if (is_rehearsing()) return;
  checked("clearing device memory", [&] { state_->fill(buffer, 0, bytes); });
}

void Device::copy(const Buffer& source, const Buffer& target, std::size_t bytes) {
  if (is_rehearsing()) return;
  checked("copying device memory", [&] {
    state_->queue.enqueueCopyBuffer(source.handle->buffer, target.handle->buffer, 0, 0, bytes, nullptr,
                                    state_->pending.event_for("copy"));
  });
}

void Device::foresee(std::function<void()> rehearse) { state_->outlook = std::move(rehearse); }

std::vector<std::string> Device::foreseen_kernels() const {
  std::vector<std::string> keys;
  for (const auto& [key, kernel] : state_->foreseen) keys.push_back(key);
  return keys;
}

void Device::launch(const Kernel& kernel, const Size3& domain, std::initializer_list<Argument> arguments,
                    std::size_t reads_per_voxel) {
  const Shape& own = shape(kernel);
  const Size3 counts = state_->group_counts(kernel, own, domain);
  // A column's work-groups go by their number along z, and read each voxel but once.
  const std::size_t voxels = kernel.walks_columns ? 0 : pieces(domain[0], counts[0]) * own.tile[1] * own.tile[2];
  launch_groups(kernel, counts, arguments, voxels * reads_per_voxel);
}

void Device::launch_groups(const Kernel& kernel, const Size3& counts, std::initializer_list<Argument> arguments,
                           std::size_t reads_per_group) {
  if (is_rehearsing()) return state_->foresee(kernel);
  BuiltKernel& built = state_->built(kernel);
  const Size3& group = built.report.shape.group;
  const auto items = [&](int axis) { return std::size_t{1} * counts[axis] * group[axis]; };
  checked(fmt::format("launching the kernel '{}'", kernel.name), [&] {
    cl_uint index = 0;
    std::size_t traffic = 0;
    for (const Argument& argument : arguments) {
      if (argument.buffer == nullptr) {
        built.kernel.setArg(index++, argument.size, argument.value);
      } else {
        built.kernel.setArg(index++, *argument.buffer ? argument.buffer->handle->buffer : cl::Buffer());
      }
      traffic += argument.traffic;
    }
    const int most_layers = state_->layers_in_launch(counts, reads_per_group);
    for (int first = 0; first < counts[2]; first += most_layers) {
      const std::size_t depth = group[2];
      cl::Event* event = state_->pending.event_for(kernel.name);
      state_->queue.enqueueNDRangeKernel(built.kernel, first == 0 ? cl::NullRange : cl::NDRange(0, 0, first * depth),
                                         {items(0), items(1), std::min(most_layers, counts[2] - first) * depth},
                                         cl::NDRange(group[0], group[1], group[2]), nullptr, event);
      if (state_->profile) state_->launches.push_back({built.report.name, *event, std::exchange(traffic, 0)});
      // Or the driver might join the parts again.
      if (most_layers < counts[2]) state_->queue.flush();
    }
  });
}

std::size_t Device::groups(const Kernel& kernel, const Size3& domain) {
  return is_rehearsing() ? 0 : voxel_count(state_->group_counts(kernel, shape(kernel), domain));
}

const Shape& Device::shape(const Kernel& kernel) {
  return is_rehearsing() ? tuning().shape_of(kernel.name) : state_->built(kernel).report.shape;
}

void Device::finish() {
  if (is_rehearsing()) return;
  checked("waiting for the device", [&] {
    state_->queue.finish();
    state_->pending.require_success();
  });
}

std::vector<KernelReport> Device::kernels() const {
  std::vector<KernelReport> reports;
  for (const auto& [key, built] : state_->kernels) reports.push_back(built.report);
  return reports;
}

std::vector<KernelTime> Device::take_profile() {
  finish();
  std::vector<KernelTime> times;
  checked("reading the profile", [&] {
    for (const TimedLaunch& launch : std::exchange(state_->launches, {})) {
      auto time = std::ranges::find(times, launch.name, &KernelTime::name);
      if (time == times.end()) time = times.insert(times.end(), {launch.name});
      time->calls += 1;
      time->bytes += static_cast<double>(launch.bytes);
      time->seconds += 1e-9 * static_cast<double>(launch.event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                                  launch.event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
    }
  });
  std::ranges::sort(times, std::greater{}, &KernelTime::seconds);
  return times;
}

}  // namespace voxflow
