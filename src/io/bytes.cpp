#include "io/bytes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#include "io/descriptor.h"
#include "io/file_fault.h"

namespace voxflow {

Bytes::Bytes(std::size_t size, int flags, int descriptor) : size_(size) {
  if (size == 0) return;
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, flags, descriptor, 0);
  if (start == MAP_FAILED) {
    if (errno == ENOMEM) throw std::bad_alloc();
    throw_errno("cannot be read");
  }
  data_ = {static_cast<std::byte*>(start), [size](std::byte* mapped) { munmap(mapped, size); }};
}

Bytes::Bytes(std::size_t size) : Bytes(size, MAP_PRIVATE | MAP_ANONYMOUS, -1) {
  // Only a hint: large pages make the first touch several times cheaper.
  madvise(data(), size, MADV_HUGEPAGE);
}

Bytes Bytes::shared(std::size_t size) { return {size, MAP_SHARED | MAP_ANONYMOUS, -1}; }

Bytes Bytes::of_file(const std::filesystem::path& file) {
  // Without O_NONBLOCK, opening a pipe would wait for its writer.
  const Descriptor descriptor(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC), "cannot be read");
  struct stat status {};
  if (fstat(descriptor.number(), &status) != 0) throw_errno("cannot be read");
  if (!S_ISREG(status.st_mode)) throw FileFault("is not a regular file");
  return {static_cast<std::size_t>(status.st_size), MAP_PRIVATE, descriptor.number()};
}

Bytes Bytes::part(std::size_t offset, std::size_t size) const {
  offset = std::min(offset, size_);
  Bytes result;
  result.data_ = {data_, data() + offset};
  result.size_ = std::min(size, size_ - offset);
  return result;
}

}  // namespace voxflow
