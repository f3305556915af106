#pragma once

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "device/kernel.h"
#include "device/tuning.h"

namespace voxflow {

struct DeviceOptions {
  std::string selector = "auto";  ///< See rank_devices().
  std::optional<Schedule> schedule{};
  std::optional<Size3> tile{};
  std::filesystem::path tuning_file{};  ///< By default the one that `voxflow tune` stored for the device, if any.
  std::optional<std::size_t> max_memory{};
  bool profile = false;
  bool cache_kernels = true;
  Warn warn{};  ///< Hears of drivers and devices that fail, and are passed over.
};

/// Marks planes that a kernel both reads and writes, for the profile's count of bytes.
struct InOut {
  const Planes& planes;
};

/// One kernel argument: planes, a buffer, or a value. It refers to its source, which must outlive the launch call.
struct Argument {
  Argument(const Buffer& memory) : buffer(&memory) {}
  Argument(const Planes& planes)
      : buffer(&planes.buffer),
        traffic(planes ? voxel_count(planes.size()) * planes.components * planes.element_bytes() : 0) {}
  Argument(InOut both) : Argument(both.planes) { traffic *= 2; }
  // Kernels have no bool arguments, and not all have doubles or 64-bit sizes.
  template <typename Value>
  requires(std::is_trivially_copyable_v<Value> && alignof(Value) == 4) Argument(const Value& constant)
      : value(&constant), size(sizeof constant) {}

  const Buffer* buffer = nullptr;
  const void* value = nullptr;
  std::size_t size = 0;
  std::size_t traffic = 0;
};

class Arena;
class Rehearsal;

/// One OpenCL device with one in-order queue. Every failure is a DeviceError. For one thread at a time.
class Device {
 public:
  /// The best of those that the selector allows, and that start.
  explicit Device(const DeviceOptions& options = {});
  Device(const DeviceInfo& info, const Tuning& tuning, const DeviceOptions& options);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  /// Another queue on this device, for another thread, with the kernels that are built so far. It counts its own
  /// memory.
  std::unique_ptr<Device> sibling() const;

  const DeviceInfo& info() const;
  const Tuning& tuning() const;
  /// If `test` throws a DeviceError, this becomes the next best device that the selector allows, with a warning, and
  /// tries again. The last one's error is passed on. No buffer may be in use.
  void pass_or_give_way(const std::function<void()>& test);

  /// The device's memory, or the options' limit if that is lower.
  std::size_t memory_limit() const;
  /// What is left of that.
  std::size_t free_bytes() const;
  /// Throws unless `bytes` more can be allocated, in buffers of up to `largest_buffer`.
  void require_memory(std::size_t bytes, std::size_t largest_buffer) const;
  /// Zeroed memory of its own, for what lives long.
  Buffer allocate(std::size_t bytes);
  Planes allocate(const Size3& size, int components, Format format = Format::Float);
  /// Memory that may hold anything. With its last copy it goes back to the open Arena, if there is one.
  Buffer lease(std::size_t bytes);
  Planes lease(const Size3& size, int components, Format format = Format::Float);
  Planes lease_like(const Planes& other) { return lease(other.size(), other.components, other.format); }
  /// Within a Rehearsal, in which the host's volumes may lack their voxels, and no result counts.
  bool is_rehearsing() const { return rehearsal_ != nullptr; }
  /// The most that was allocated at once since the last call.
  std::size_t take_peak_bytes();

  /// A small read-only buffer with these contents; asking again for the same costs no transfer.
  template <typename Value>
  Buffer table(const std::vector<Value>& values) {
    return table_of_bytes(std::as_bytes(std::span(values)));
  }
  /// Room for a kernel's partial results, valid until the next call.
  Buffer scratch(std::size_t bytes);

  /// Host memory that the device reads and writes at full speed, valid until the next call.
  std::span<std::byte> staging(std::size_t bytes);

  void write(const Buffer& buffer, std::span<const std::byte> bytes, std::size_t offset = 0);
  void read(const Buffer& buffer, std::span<std::byte> bytes, std::size_t offset = 0);
  void zero(const Buffer& buffer, std::size_t bytes);
  void copy(const Buffer& source, const Buffer& target, std::size_t bytes);

  /// The kernels of all rehearsals are compiled together, as soon as a launch needs one that is not in the cache.
  /// `rehearse` is called just before that, and at most once, to add those of later work.
  void foresee(std::function<void()> rehearse);
  /// Those that rehearsals have come upon since kernels were last compiled, each as its name and variant.
  std::vector<std::string> foreseen_kernels() const;
  /// Queues the kernel over `domain` voxels, building it first if need be. A kernel that reads memory far more often
  /// than others says so, as a long launch is split along z.
  void launch(const Kernel& kernel, const Size3& domain, std::initializer_list<Argument> arguments,
              std::size_t reads_per_voxel = 256);
  /// How many work-groups that launch has; none in a rehearsal, so that sums over them are empty.
  std::size_t groups(const Kernel& kernel, const Size3& domain);
  /// The shape that the kernel was fitted to.
  const Shape& shape(const Kernel& kernel);
  /// For kernels that place their work-groups themselves. It is split only if it states its reads.
  void launch_groups(const Kernel& kernel, const Size3& counts, std::initializer_list<Argument> arguments,
                     std::size_t reads_per_group = 0);
  void finish();

  /// The kernels used so far.
  std::vector<KernelReport> kernels() const;
  /// The launches since the last call, slowest kernel first; empty unless the options ask for a profile.
  std::vector<KernelTime> take_profile();

 private:
  friend class Arena;
  friend class Rehearsal;
  struct State;

  /// In floats and in halves. Fresh leases hold it, so that a read before the first write shows.
  static constexpr std::uint32_t not_a_number = 0xffffffff;

  explicit Device(std::unique_ptr<State> state);
  /// Starts the first of the candidates that will, and throws if the last fails too.
  void start_next();
  /// False if no candidate is left.
  bool give_way(const std::string& cause);
  Buffer create(std::size_t bytes, std::uint32_t pattern);
  Buffer table_of_bytes(std::span<const std::byte> bytes);

  DeviceOptions options_;
  std::vector<DeviceInfo> candidates_;  ///< Those not yet tried, the best first.
  std::unique_ptr<State> state_;
  Arena* arena_ = nullptr;
  Rehearsal* rehearsal_ = nullptr;
};

}  // namespace voxflow
