#include "io/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "io/file_fault.h"

namespace voxflow {

Descriptor::Descriptor(int number, const char* failure) : number_(number) {
  if (number < 0) throw_errno(failure);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor Descriptor::for_writing(const std::filesystem::path& file) {
  return {::open(file.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC), "cannot be written"};
}

bool Descriptor::read(std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::read(number_, bytes.data(), bytes.size());
    if (count == 0) return false;
    if (count > 0) {
      bytes = bytes.subspan(count);
    } else if (errno != EINTR) {
      throw_errno("cannot be read");
    }
  }
  return true;
}

void Descriptor::write(ByteSpan bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(written);
    } else if (errno != EINTR) {
      throw_errno("cannot be written");
    }
  }
}

void Descriptor::close() {
  if (::close(std::exchange(number_, -1)) != 0) throw_errno("cannot be written");
}

}  // namespace voxflow
