#include "os/signal_keeper.h"

#include <dlfcn.h>

#include <filesystem>

namespace voxflow {
namespace {

/// Any other handler may have come from another thread of the host.
bool is_handled_by_driver(int signal) {
  struct sigaction action {};
  Dl_info owner{};
  if (sigaction(signal, nullptr, &action) != 0 || dladdr(reinterpret_cast<void*>(action.sa_handler), &owner) == 0)
    return false;
  const std::string library = std::filesystem::path(owner.dli_fname).filename();
  return library.starts_with("libLLVM") || library.starts_with("libpocl");
}

}  // namespace

SignalKeeper::SignalKeeper() {
  for (int signal = 1; signal < NSIG; ++signal) sigaction(signal, nullptr, &earlier_[signal]);
}

void SignalKeeper::restore() const {
  for (int signal = 1; signal < NSIG; ++signal) {
    if (is_handled_by_driver(signal)) sigaction(signal, &earlier_[signal], nullptr);
  }
}

}  // namespace voxflow
