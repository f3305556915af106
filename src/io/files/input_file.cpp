#include "io/files/input_file.h"

#include <algorithm>
#include <atomic>

#include "core/parallel.h"
#include "io/files/file_fault.h"

namespace voxflow {
namespace {

constexpr std::size_t read_piece_bytes = 8 << 20;

}  // namespace

struct InputFile::Opened {
  Opened(const std::filesystem::path& path, std::string name)
      : subject(std::move(name)),
        unreadable(subject + "cannot be read"),
        descriptor(path, Descriptor::Access::Read, unreadable.c_str()),
        state(state_of(descriptor)) {}

  std::string subject;
  std::string unreadable;
  Descriptor descriptor;
  std::optional<FileState> state;
};

InputFile::InputFile(const std::filesystem::path& path, const std::string& subject)
    : file_(std::make_shared<Opened>(path, subject)) {
  if (!file_->state) throw FileFault("{}is not a regular file", subject);
  size_ = file_->state->size;
}

InputFile InputFile::part(std::size_t offset, std::size_t size) const {
  offset = std::min(offset, size_);
  InputFile result = *this;
  result.start_ += offset;
  result.size_ = std::min(size, size_ - offset);
  return result;
}

Bytes InputFile::read(std::size_t offset, std::size_t size) const {
  const InputFile range = part(offset, size);
  Bytes bytes(range.size_);
  std::atomic<bool> is_whole = true;
  parallel_for((bytes.size() + read_piece_bytes - 1) / read_piece_bytes, [&](std::size_t piece) {
    const std::size_t at = piece * read_piece_bytes;
    if (!file_->descriptor.read_at(range.start_ + at, bytes.part(at, read_piece_bytes).span(),
                                   file_->unreadable.c_str()))
      is_whole = false;
  });
  if (!is_whole || was_written(file_->state, state_of(file_->descriptor)))
    throw FileFault("{}changed while it was read", file_->subject);
  return bytes;
}

void InputFile::read_in_pieces(const std::function<void(ByteSpan)>& take) const {
  for (std::size_t at = 0; at < size_; at += read_piece_bytes) take(read(at, read_piece_bytes).span());
}

}  // namespace voxflow
