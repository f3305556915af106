#pragma once
// The layouts that microscopes' own programs note in other tags than the description.

#include "io/image/tiff/tiff_description.h"

namespace voxflow {

/// `text` has the lines of the Software tag, or in older files of the description; `frame` is the first page's
/// description. Nothing if it is not ScanImage's.
std::optional<TiffDescription> parse_scanimage(std::string_view text, std::string_view frame,
                                               const TiffContext& context);

/// Olympus FluoView's MM_Header.
inline constexpr int fluoview_tag = 34361;
TiffDescription parse_fluoview(std::string_view header, const TiffContext& context);

/// Zeiss' CZ_LSMINFO.
inline constexpr int lsm_tag = 34412;
TiffDescription parse_lsm(std::string_view header, const TiffContext& context);

/// As much of either as is read.
inline constexpr std::size_t microscope_header_bytes = 1284;

}  // namespace voxflow
