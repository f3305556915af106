#include "os/shared_library.h"

#include <dlfcn.h>
#include <link.h>

namespace voxflow {

void* find_function(const std::filesystem::path& library, const char* function) {
  void* const handle = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  return handle == nullptr ? nullptr : dlsym(handle, function);
}

std::filesystem::path own_binary() {
  static const char anchor = 0;
  Dl_info symbol{};
  link_map* binary = nullptr;
  if (dladdr1(&anchor, &symbol, reinterpret_cast<void**>(&binary), RTLD_DL_LINKMAP) == 0) return {};
  // Only libraries have a name there.
  std::error_code ignored;
  return *binary->l_name == 0 ? std::filesystem::read_symlink("/proc/self/exe", ignored) : binary->l_name;
}

}  // namespace voxflow
