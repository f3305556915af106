#pragma once

#include "core/error.h"
#include "io/image/image.h"
#include "io/image/tiff/tiff_description.h"

namespace voxflow {

/// Pages are slices, unless the description says otherwise. `uid` chooses among several OME images.
ImageFile open_tiff(const std::filesystem::path& path, const std::string& uid, const Warn& warn);

// Its steps, which a folder of files shares.

/// What is known of a file before its pixels are read.
struct TiffFile {
  std::filesystem::path path;
  PageLayout page;  ///< Of the first page that is read from it.
  PageOffsets pages;
  TiffDescription description;
  /// Whether the pixels of further pages follow those of its only one, as ImageJ leaves them past 4 GB.
  bool omits_page_headers = false;
  /// The page of each plane that is read from it. Planes are counted along the stack's `order.across`.
  std::map<int, int> planes{};
};

/// Gives it the planes that its description lists for it, if any.
TiffFile survey_tiff(const std::filesystem::path& path, const std::string& uid, const Warn& warn);

/// The files' planes make up the described stack. Refuses a page that is missing, or unlike the first file's.
ImageFile open_tiff_planes(const std::vector<TiffFile>& files, TiffDescription description, const Warn& warn);

/// Makes `count` pages, which are each as described, the slices or frames of a stack.
void stack_pages(TiffDescription& description, std::size_t count);

}  // namespace voxflow
