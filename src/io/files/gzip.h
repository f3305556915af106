#pragma once

#include <functional>
#include <vector>

#include "io/files/input_file.h"
#include "os/bytes.h"
#include "os/descriptor.h"

namespace voxflow {

bool is_gzip(const InputFile& file);

/// The first `size` bytes of gzip data, or as many as there are.
Bytes inflate_start(const InputFile& packed, std::size_t size);

/// All of gzip or zlib data, with its checksums verified. Refuses much more than `expected` bytes; may give fewer.
Bytes inflate_all(const Bytes& packed, std::size_t expected);

/// The same in small pieces. It is slower.
void inflate_in_pieces(const InputFile& packed, const std::function<void(ByteSpan)>& take);

/// Writes the parts as one gzip file of many members, which are compressed in parallel. The bytes do not depend on
/// the number of cores.
void write_gzip(const Descriptor& file, const std::vector<ByteSpan>& parts);

}  // namespace voxflow
