#include "io/files/gzip.h"

#define ZLIB_CONST
#include <libdeflate.h>
#include <zlib.h>

#include <algorithm>

#include "io/files/file_fault.h"
#include "io/files/ordered_write.h"

namespace voxflow {
namespace {

constexpr std::size_t member_bytes = 1 << 20;
/// Higher levels take half as long again, and make a field 1% smaller.
constexpr int compression_level = 1;

template <typename Object>
auto owned(Object* object, void (*release)(Object*)) {
  if (object == nullptr) throw std::bad_alloc();
  return std::unique_ptr<Object, void (*)(Object*)>(object, release);
}

std::vector<std::byte> gzip_member(ByteSpan plain) {
  const auto compressor = owned(libdeflate_alloc_compressor(compression_level), libdeflate_free_compressor);
  std::vector<std::byte> packed(libdeflate_gzip_compress_bound(compressor.get(), plain.size()));
  packed.resize(libdeflate_gzip_compress(compressor.get(), plain.data(), plain.size(), packed.data(), packed.size()));
  return packed;
}

bool starts_as_gzip(const Bytes& bytes) { return bytes.text().starts_with("\x1f\x8b"); }

}  // namespace

bool is_gzip(const InputFile& file) { return starts_as_gzip(file.read(0, 2)); }

// libdeflate cannot stop early, so this one is zlib's.
Bytes inflate_start(const InputFile& packed, std::size_t size) {
  const Bytes start = packed.read(0, member_bytes);
  const Bytes plain(size);
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(start.data());
  stream.avail_in = start.size();
  stream.next_out = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_out = size;
  constexpr int gzip_window = 16 + MAX_WBITS;
  if (inflateInit2(&stream, gzip_window) != Z_OK) throw std::bad_alloc();
  while (inflate(&stream, Z_SYNC_FLUSH) == Z_STREAM_END && stream.avail_out > 0) inflateReset(&stream);
  inflateEnd(&stream);
  return plain.part(0, size - stream.avail_out);
}

Bytes inflate_all(const Bytes& packed, std::size_t expected) {
  const auto decompressor = owned(libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  const auto decompress = starts_as_gzip(packed) ? libdeflate_gzip_decompress_ex : libdeflate_zlib_decompress_ex;
  constexpr std::size_t room_for_padding = 1 << 20;
  const Bytes plain(expected + room_for_padding);
  std::size_t filled = 0;
  Bytes rest = packed;
  do {
    std::size_t read = 0;
    std::size_t written = 0;
    const libdeflate_result result = decompress(decompressor.get(), rest.data(), rest.size(), plain.data() + filled,
                                                plain.size() - filled, &read, &written);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
      throw FileFault("its compressed data is truncated, damaged, or far longer than its header says");
    }
    if (result != LIBDEFLATE_SUCCESS) throw FileFault("its compressed data is truncated or damaged");
    filled += written;
    rest = rest.part(read);
  } while (starts_as_gzip(rest));
  return plain.part(0, filled);
}

void inflate_in_pieces(const InputFile& packed, const std::function<void(ByteSpan)>& take) {
  z_stream stream{};
  constexpr int gzip_or_zlib_window = 32 + MAX_WBITS;
  if (inflateInit2(&stream, gzip_or_zlib_window) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ending(&stream, inflateEnd);
  std::vector<std::byte> piece(member_bytes);
  Bytes next;
  for (std::size_t read = 0;; next = next.part(next.size() - stream.avail_in)) {
    if (next.size() == 0) next = packed.read(read, member_bytes);
    stream.next_in = reinterpret_cast<const Bytef*>(next.data());
    stream.avail_in = next.size();
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END) throw FileFault("its compressed data is truncated or damaged");
    read += next.size() - stream.avail_in;
    take(std::span(piece).first(piece.size() - stream.avail_out));
    if (result != Z_STREAM_END) continue;
    if (!is_gzip(packed.part(read))) return;
    inflateReset(&stream);
  }
}

void write_gzip(const Descriptor& file, const std::vector<ByteSpan>& parts) {
  std::vector<ByteSpan> members;
  for (const ByteSpan part : parts) {
    for (std::size_t start = 0; start < part.size(); start += member_bytes) {
      members.push_back(part.subspan(start, std::min(member_bytes, part.size() - start)));
    }
  }
  write_in_order(file, members.size(), [&](std::size_t index) { return gzip_member(members[index]); });
}

}  // namespace voxflow
