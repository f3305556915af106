#include "io/image/dicom/dicom_parse.h"

#include <zlib.h>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "io/files/file_fault.h"
#include "io/files/input_file.h"
#include "io/image/dicom/dicom_attributes.h"
#include "io/text/text.h"
#include "os/helper_process.h"

namespace voxflow::dicom {
namespace {

constexpr std::string_view deflated_syntax = "1.2.840.10008.1.2.1.99";

/// GDCM cannot read the header of a file whose transfer syntax it does not know. Empty if none is stated.
std::string stated_syntax(const std::filesystem::path& path) {
  constexpr std::string_view element("\2\0\x10\0UI", 6);
  constexpr std::size_t longest_meta_group = 1024;
  const Bytes start = InputFile(path).read(0, longest_meta_group);
  const std::size_t at = start.text().find(element);
  if (at == std::string_view::npos || at + 8 > start.size()) return "";
  const std::size_t length = std::to_integer<std::size_t>(start.data()[at + element.size()]);
  return at + 8 + length > start.size() ? "" : std::string(trimmed(start.text().substr(at + 8, length)));
}

/// The file as it would be without deflation. GDCM aborts when it inflates only part of one.
std::string inflated_file(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  const Bytes file = InputFile(path).read();
  gdcm::FileMetaInformation meta;
  meta.Read(stream.seekg(file.part(128).text().starts_with("DICM") ? 132 : 0));
  const Bytes packed = file.part(stream.tellg());
  std::string plain(file.text().substr(0, file.size() - packed.size()));
  // Blanked out, its last part leaves the UID of explicit little endian.
  plain.replace(plain.find(deflated_syntax) + deflated_syntax.size() - 3, 3, 3, '\0');
  z_stream state{};
  state.next_in = reinterpret_cast<Bytef*>(packed.data());
  state.avail_in = packed.size();
  int status = inflateInit2(&state, -MAX_WBITS);
  for (std::string piece(1 << 20, '\0'); status == Z_OK && plain.size() < UINT32_MAX;) {
    state.next_out = reinterpret_cast<Bytef*>(piece.data());
    state.avail_out = piece.size();
    status = inflate(&state, Z_NO_FLUSH);
    plain.append(piece, 0, piece.size() - state.avail_out);
  }
  inflateEnd(&state);
  if (status != Z_STREAM_END) throw FileFault("is truncated or damaged within its deflated data");
  return plain;
}

bool parse_stream(gdcm::Reader& reader, std::istream& stream, std::size_t size, Reach reach) {
  // GDCM asserts that no read falls short; an exception gets there first.
  stream.exceptions(std::ios::failbit | std::ios::eofbit);
  // GDCM allocates and clears whatever length an element claims, up to 4 GiB.
  const MemoryAllowance allowance((std::size_t{256} << 20) + 32 * size);
  reader.SetStream(stream);
  const std::set pixels{gdcm::Tag(float_pixel_data), gdcm::Tag(double_pixel_data), gdcm::Tag(pixel_data)};
  // It stops after the first element that is not before this one.
  return reader.ReadUpToTag(*pixels.begin(), reach == Reach::header ? pixels : std::set<gdcm::Tag>{});
}

}  // namespace

bool parse(gdcm::Reader& reader, const std::filesystem::path& path, Reach reach) {
  if (stated_syntax(path) == deflated_syntax) {
    std::istringstream stream(inflated_file(path));
    return parse_stream(reader, stream, stream.view().size(), reach);
  }
  std::ifstream stream(path, std::ios::binary);
  if (!stream) throw_errno("cannot be read");
  return parse_stream(reader, stream, file_size(path), reach);
}

void require_known_syntax(const std::filesystem::path& path) {
  constexpr std::string_view family = "1.2.840.10008.1.2.4.";
  // JPEG, JPEG-LS and JPEG 2000.
  constexpr std::array<std::string_view, 12> decoded{"50", "51", "53", "55", "57", "70",
                                                     "80", "81", "90", "91", "92", "93"};
  const std::string uid = stated_syntax(path);
  const bool is_known =
      uid.starts_with(family)
          ? std::ranges::count(decoded, std::string_view(uid).substr(family.size())) > 0
          : uid.empty() || gdcm::TransferSyntax::GetTSType(uid.c_str()) != gdcm::TransferSyntax::TS_END;
  if (!is_known) {
    throw FileFault(
        "has a compression that GDCM does not decode (transfer syntax {:.64}), such as video, HTJ2K or JPEG XL; export "
        "it uncompressed, or use pydicom's decompress()",
        uid);
  }
}

}  // namespace voxflow::dicom
