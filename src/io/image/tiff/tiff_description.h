#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "core/error.h"
#include "io/image/tiff/tiff_axes.h"

namespace voxflow {

/// What ImageJ, OME or tifffile noted in the ImageDescription of a stack's first page.
struct TiffDescription {
  TiffOrder order;
  /// The page of each plane in this file, with planes counted along `order.across`. Empty if they are its pages in
  /// turn.
  std::map<int, int> pages{};
  bool is_part_of_set = false;                     ///< Other files hold the other planes.
  std::array<std::optional<double>, 3> spacing{};  ///< In millimetres if `calibrated`.
  bool calibrated = false;
  double time_step = 0;                ///< In seconds, if it is stated.
  bool may_omit_page_headers = false;  ///< The pixels of all pages may follow those of the first.
  bool may_be_repeated = true;         ///< If it tells of one page, more may follow.
  char repeated_along = 'Z';           ///< What those, or the files of a folder, then are: Z or T.
  /// Whether someone meant the channels as such. tifffile makes channels of any axis before the rows that has no name.
  bool confirms_channels = false;
  bool palette_is_for_display = false;
  bool skips_pages = false;  ///< Those that `pages` leaves out are known to be no part of it.
  std::string placement{};   ///< See tiff_placement.h.
  double slope = 1;
  double intercept = 0;

  void set_spacing(int axis, std::optional<double> length, std::string_view unit);
};

/// What a description is read against.
struct TiffContext {
  PageLayout page{};
  std::array<double, 2> resolution{};  ///< ImageJ names its unit in the description.
  PageOffsets pages{};
  std::string file_name{};
  /// The OME-XML in the file of that name beside this one.
  std::function<std::string(const std::string& name)> read_metadata{};
  Warn warn{};
  std::string uid{};  ///< Chooses among several OME images.
  /// Of a later page, at which such an image may start.
  std::function<PageLayout(int page)> layout_of{};
};

/// The image that was chosen lies in another file of the set.
struct ImageElsewhere : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The first that ImageJ, OME or tifffile wrote; empty if there is none.
std::string stack_description_among(const std::vector<std::string>& texts);

/// Refuses one that leaves the meaning of the pages open.
TiffDescription parse_tiff_description(std::string_view text, const TiffContext& context);

}  // namespace voxflow
