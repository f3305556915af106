#include "io/files/descriptor.h"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "io/files/file_fault.h"

namespace voxflow {
namespace {

template <typename Read>
bool fill_by_reading(std::span<std::byte> bytes, const char* failure, const Read& read_from) {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = read_from(done);
    if (count == 0) return false;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw_errno(failure);
    }
  }
  return true;
}

}  // namespace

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
  return fill_by_reading(bytes, "cannot be read",
                         [&](std::size_t done) { return ::read(number_, &bytes[done], bytes.size() - done); });
}

bool Descriptor::read_at(std::size_t offset, std::span<std::byte> bytes, const char* failure) const {
  return fill_by_reading(bytes, failure, [&](std::size_t done) {
    return pread(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
  });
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
