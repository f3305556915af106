#include "os/descriptor.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

namespace voxflow {
namespace {

constexpr const char* own_descriptors = "/proc/self/fd";

/// For each Access. Without O_NONBLOCK, opening a pipe to read would wait for its writer.
constexpr std::array<int, 5> open_flags{O_RDONLY | O_NONBLOCK, O_WRONLY, O_WRONLY | O_TRUNC, O_RDWR, O_RDWR | O_CREAT};

/// Repeats a read or a write until `size` bytes are done. False if the file ends first.
template <typename Call>
bool transfer_all(std::size_t size, const char* failure, const Call& call_from) {
  for (std::size_t done = 0; done < size;) {
    const ssize_t count = call_from(done);
    if (count == 0) return false;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw_errno(failure);
    }
  }
  return true;
}

std::optional<FileState> state_in(const struct stat& status) {
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  const auto since_epoch = [](const timespec& time) {
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  };
  return FileState{status.st_ino, static_cast<std::size_t>(status.st_size), since_epoch(status.st_mtim),
                   since_epoch(status.st_ctim)};
}

}  // namespace

void throw_errno(const char* what) { throw std::system_error(errno, std::generic_category(), what); }

Descriptor::Descriptor(const std::filesystem::path& file, Access access, const char* failure)
    : Descriptor(open(file.c_str(), open_flags[static_cast<int>(access)] | O_CLOEXEC, 0666), failure) {}

Descriptor::Descriptor(int number, const char* failure) : number_(number) {
  if (number < 0) throw_errno(failure);
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

Descriptor Descriptor::in_memory() { return {memfd_create("output", MFD_CLOEXEC), "cannot be held in memory"}; }

Descriptor Descriptor::for_stream(const std::filesystem::path& target) {
  if (!is_own_descriptor(target)) return {target, Access::Overwrite};
  // Opening standard output anew would lose its position in a file that the shell redirected it to.
  return {fcntl(std::stoi(target.filename()), F_DUPFD_CLOEXEC, 0), "cannot be written"};
}

std::filesystem::path Descriptor::path() const { return own_descriptors + ("/" + std::to_string(number_)); }

bool Descriptor::read_at(std::size_t offset, std::span<std::byte> bytes, const char* failure) const {
  return transfer_all(bytes.size(), failure, [&](std::size_t done) {
    return pread(number_, &bytes[done], bytes.size() - done, static_cast<off_t>(offset + done));
  });
}

void Descriptor::write(ByteSpan bytes) const {
  const auto write_from = [&](std::size_t done) { return ::write(number_, &bytes[done], bytes.size() - done); };
  if (!transfer_all(bytes.size(), "cannot be written", write_from)) throw std::runtime_error("takes no more bytes");
}

void Descriptor::send(ByteSpan bytes) const {
  transfer_all(bytes.size(), "cannot send",
               [&](std::size_t done) { return ::send(number_, &bytes[done], bytes.size() - done, MSG_NOSIGNAL); });
}

void Descriptor::receive(std::span<std::byte> bytes) const {
  const auto read_from = [&](std::size_t done) { return read(number_, &bytes[done], bytes.size() - done); };
  if (!transfer_all(bytes.size(), "cannot receive", read_from)) throw std::system_error(EPIPE, std::generic_category());
}

void Descriptor::seek(std::size_t offset) const {
  if (lseek(number_, static_cast<off_t>(offset), SEEK_SET) < 0) throw_errno("cannot be positioned");
}

bool Descriptor::lock() const { return flock(number_, LOCK_EX) == 0; }

void Descriptor::close() {
  if (::close(std::exchange(number_, -1)) != 0) throw_errno("cannot be written");
}

bool is_own_descriptor(const std::filesystem::path& target) {
  std::error_code no_proc;
  return target.parent_path() == std::filesystem::canonical(own_descriptors, no_proc);
}

void require_write_permission(const std::filesystem::path& target) {
  if (is_own_descriptor(target)) {
    const int flags = fcntl(std::stoi(target.filename()), F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) throw std::runtime_error("is not open for writing");
  } else if (exists(target) && access(target.c_str(), W_OK) != 0) {
    throw_errno("cannot be written");
  }
}

std::optional<FileState> state_of(const std::filesystem::path& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 ? state_in(status) : std::nullopt;
}

std::optional<FileState> state_of(const Descriptor& file) {
  struct stat status {};
  return fstat(file.number(), &status) == 0 ? state_in(status) : std::nullopt;
}

bool was_written(const std::optional<FileState>& before, const std::optional<FileState>& now) {
  if (!before || !now) return before != now;
  return before->inode != now->inode || before->size != now->size || before->written != now->written;
}

}  // namespace voxflow
