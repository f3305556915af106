#include "device/arena.h"

#include <algorithm>
#include <utility>

namespace voxflow {
namespace {

bool is_idle(const Buffer& buffer) { return buffer.handle.use_count() == 1; }

}  // namespace

Arena::Arena(Device& device, const ArenaPlan& plan) : device_(device) {
  device.require_memory(plan.need.bytes, plan.need.largest_buffer);
  buffers_.reserve(plan.buffers.size());
  for (const std::size_t bytes : plan.buffers) buffers_.push_back(device.create(bytes, Device::not_a_number));
  std::ranges::sort(buffers_, {}, &Buffer::bytes);
  outer_ = std::exchange(device.arena_, this);
}

Arena::~Arena() { device_.arena_ = outer_; }

Buffer Arena::lend(std::size_t bytes) {
  auto outgrown = buffers_.end();
  for (auto buffer = buffers_.begin(); buffer != buffers_.end(); ++buffer) {
    if (!is_idle(*buffer)) continue;
    if (buffer->bytes >= bytes) return {buffer->handle, bytes};
    outgrown = buffer;
  }
  if (outgrown != buffers_.end()) buffers_.erase(outgrown);
  const Buffer fresh = device_.create(bytes, Device::not_a_number);
  return *buffers_.insert(std::ranges::upper_bound(buffers_, bytes, {}, &Buffer::bytes), fresh);
}

void Arena::drop_idle_buffers() { std::erase_if(buffers_, is_idle); }

Rehearsal::Rehearsal(Device& device) : device_(device), outer_(std::exchange(device.rehearsal_, this)) {}

Rehearsal::~Rehearsal() { device_.rehearsal_ = outer_; }

ArenaPlan Rehearsal::plan(Device& device, const std::function<void()>& work) {
  Rehearsal rehearsal(device);
  work();
  while (!rehearsal.replay()) std::ranges::sort(rehearsal.sizes_, std::greater{});
  ArenaPlan plan{rehearsal.sizes_, rehearsal.allocated_};
  for (const std::size_t bytes : plan.buffers) plan.need = plan.need + DeviceNeed{bytes, bytes};
  return plan;
}

// No plan can do with less than this: its n-th largest buffer holds the n-th largest lease of every moment.
void Rehearsal::record(const Buffer& buffer) {
  for (const std::size_t number : open_) {
    if (leases_[number].handle.expired()) leases_[number].end = leases_.size();
  }
  std::erase_if(open_, [&](std::size_t number) { return leases_[number].end != SIZE_MAX; });
  open_.push_back(leases_.size());
  leases_.push_back({buffer.bytes, buffer.handle});
  std::ranges::sort(open_, std::greater{}, [&](std::size_t number) { return leases_[number].bytes; });
  sizes_.resize(std::max(sizes_.size(), open_.size()));
  for (std::size_t rank = 0; rank < open_.size(); ++rank)
    sizes_[rank] = std::max(sizes_[rank], leases_[open_[rank]].bytes);
}

// Lends as an arena will. At the first lease that finds no buffer, enlarges the largest idle one and gives up.
bool Rehearsal::replay() {
  std::vector<std::size_t> busy_until(sizes_.size());
  for (std::size_t number = 0; number < leases_.size(); ++number) {
    const Lease& lease = leases_[number];
    std::size_t chosen = 0;
    for (std::size_t buffer = sizes_.size(); buffer-- > 0;) {
      if (busy_until[buffer] > number) continue;
      chosen = buffer;
      if (sizes_[buffer] >= lease.bytes) break;
    }
    if (sizes_[chosen] < lease.bytes) {
      sizes_[chosen] = lease.bytes;
      return false;
    }
    busy_until[chosen] = lease.end;
  }
  return true;
}

}  // namespace voxflow
