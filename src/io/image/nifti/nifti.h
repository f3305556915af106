#pragma once

#include "core/error.h"
#include "io/image/image.h"

namespace voxflow {

/// NIfTI-1 or NIfTI-2 in either byte order, compressed or not whatever its name says. A pair is opened by its .hdr.
ImageFile open_nifti(const std::filesystem::path& path, const Warn& warn);
/// Likewise, or a pair by its .img. Nothing for an .img without a .hdr, since DICOM files have that name too.
std::optional<ImageFile> open_nifti_or_pair(const std::filesystem::path& path, const Warn& warn);

/// The other half of a pair, or else `path` itself.
std::filesystem::path nifti_other_file(const std::filesystem::path& path);

/// Of a single file, not of a pair.
bool has_nifti_name(const std::filesystem::path& path);

/// a.nii.gz for a.nii and the reverse, in the name's own letter case, where ITK looks. Empty for other formats.
std::filesystem::path nifti_twin(std::filesystem::path name);

std::string nifti_header(const WrittenImage& image);
/// The channels follow one after the other, unless they are colours.
void write_nifti(const Descriptor& file, const WrittenImage& image);

}  // namespace voxflow
