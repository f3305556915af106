#include "io/image/tiff/tiff.h"

#include "core/parallel.h"
#include "io/files/file_fault.h"
#include "io/image/placement.h"
#include "io/image/tiff/tiff_microscopes.h"
#include "io/image/tiff/tiff_placement.h"
#include "io/image/voxel_block.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

namespace fs = std::filesystem;

/// A set of OME files may keep its XML in one of them, or in a file of its own.
std::string read_ome_metadata(const fs::path& path) {
  try {
    if (lowered(path.extension()).starts_with(".tif")) return stack_description_among(TiffPages(path).descriptions());
    return std::string(InputFile(path).read().text());
  } catch (const std::runtime_error& error) {
    throw FileFault("its metadata file {} {}", path.filename().string(), error.what());
  }
}

/// All that a first page may say about the stack.
struct TiffNotes {
  std::vector<std::string> descriptions;
  std::string software;
  std::string fluoview;
  std::string lsm;

  explicit TiffNotes(const TiffPages& pages)
      : descriptions(pages.descriptions()),
        software(pages.software()),
        fluoview(pages.private_block(fluoview_tag, microscope_header_bytes)),
        lsm(pages.private_block(lsm_tag, microscope_header_bytes)) {}

  /// A program that saves a microscope's file anew may keep the old tags, so its own description comes first.
  TiffDescription parse(const TiffContext& context) const {
    const std::string text = stack_description_among(descriptions);
    if (!text.empty()) return parse_tiff_description(text, context);
    if (!fluoview.empty()) return parse_fluoview(fluoview, context);
    if (!lsm.empty()) return parse_lsm(lsm, context);
    const std::string frame = descriptions.empty() ? "" : descriptions[0];
    const auto scanned = parse_scanimage(software.starts_with("SI.") ? software : frame, frame, context);
    return scanned ? *scanned : parse_tiff_description(text, context);
  }
};

/// What the description lacks of the spacing is filled in, and marked as such.
ImageHeader tiff_header(const PageLayout& page, TiffDescription& description, const Warn& warn) {
  auto& [x, y, z] = description.spacing;
  if (description.order.orient(page.orientation)) std::swap(x, y);
  if (page.orientation != 1) warn("is turned or mirrored as its Orientation tag says; ImageJ shows it as it is stored");
  if (page.has_palette() && !description.palette_is_for_display)
    warn("has a palette; its indices are read, as for labels, and not their colours");
  ImageHeader header;
  description.order.set_shape(header);
  header.type = page.type;
  header.time_step = description.time_step;
  header.slope = description.slope;
  header.intercept = description.intercept;
  header.foreign_vectors = "TIFF samples of no stated convention";
  if (header.channels > 1) header.quantity = Quantity::scalars;
  header.states_colour = page.is_colour() && header.channels == page.samples;
  if (!description.confirms_channels) {
    const int pages = extent_of(description.order.across, 'C');
    header.doubtful_channels = pages == 1 && page.planar ? page.samples : pages;
  }
  const bool complete = description.calibrated && x && y && (z || header.grid.size[2] == 1);
  header.spacing_source = complete ? SpacingSource::remark : SpacingSource::none;
  const double stand_in = x.value_or(1);
  header.grid =
      place_grid(header.grid.size, {Mat3::diagonal({stand_in, y.value_or(stand_in), z.value_or(stand_in)}), {}});
  if (!description.placement.empty() && !restore_placement(header.grid, description.placement))
    warn("was cropped or scaled after voxflow wrote it, so its origin and direction are no longer known");
  return header;
}

ImageFile open_headless_pages(TiffFile file, const Warn& warn) {
  const ImageHeader header = tiff_header(file.page, file.description, warn);
  const TiffPages pages(file.path);
  ImageFile block = open_voxel_block(header, {.stored = pages.stored(), .byte_order = pages.byte_order()}, warn);
  if (file.description.order.matches(header)) return block;
  return {header, [block, order = file.description.order, size = file.page.bytes()] {
            const Bytes stored = block.load();
            Bytes voxels(stored.size());
            for (int plane = 0; plane < page_count(order.across); ++plane)
              order.place(block.header, plane, stored.data() + plane * size, voxels.data());
            return voxels;
          }};
}

void require_whole_stack(const TiffFile& file, const Warn& warn) {
  if (file.description.is_part_of_set)
    throw FileFault("is one of a set of OME-TIFF files; name a folder that holds just that set to read all of it");
  const int expected = page_count(file.description.order.across);
  const auto present = std::ssize(file.pages);
  if (present < expected || (present > expected && file.planes.empty())) {
    throw FileFault("{}: its description counts {} images, and it has {}",
                    present < expected ? "is truncated or part of a set" : "holds more than one stack", expected,
                    present);
  }
  if (present > expected && !file.description.skips_pages)
    warn(fmt::format("passes over {} page(s) that its OME-XML does not list", present - expected));
}

/// Calls `work(pages, plane, page)` for each plane, with `pages` turned to it. Several files are read at once.
template <typename Work>
void for_each_plane(const std::vector<TiffFile>& files, const Work& work) {
  const auto go_through = [&](const TiffFile& file) {
    TiffPages pages(file.path);
    for (const auto& [plane, page] : file.planes) {
      if (!file.pages.contains(page)) throw FileFault("lacks page {}, which its description lists", page + 1);
      pages.turn_to(file.pages.at(page));
      work(pages, plane, page);
    }
  };
  if (files.size() == 1) return go_through(files[0]);
  parallel_for(files.size(), [&](std::size_t at) { naming_member(files[at].path, [&] { go_through(files[at]); }); });
}

}  // namespace

TiffFile survey_tiff(const fs::path& path, const std::string& uid, const Warn& warn) {
  TiffPages pages(path);
  TiffContext context{
      .page = pages.layout(), .resolution = pages.resolution(), .file_name = path.filename(), .warn = warn, .uid = uid};
  context.read_metadata = [&](const std::string& name) {
    return read_ome_metadata(path.parent_path() / fs::path(name).filename());
  };
  const TiffNotes notes(pages);
  const bool is_raw = pages.is_raw();
  context.pages = pages.list();
  TiffFile file{path, context.page, context.pages, {}};
  context.layout_of = [&](int page) {
    pages.turn_to(context.pages.at(page));
    return file.page = pages.layout();
  };
  file.description = notes.parse(context);
  file.planes = file.description.pages;
  const int expected = page_count(file.description.order.across);
  file.omits_page_headers = file.description.may_omit_page_headers && is_raw && file.pages.size() == 1 &&
                            expected > 1 &&
                            pages.stored().size() / file.page.bytes() >= static_cast<std::size_t>(expected);
  return file;
}

void stack_pages(TiffDescription& description, std::size_t count) {
  if (count > 1 && extent_of(description.order.within, 'Z') > 1)
    throw FileFault("holds several stacks, and does not say what they are");
  description.order.across = {{description.repeated_along, checked_extent(count)}};
}

ImageFile open_tiff_planes(const std::vector<TiffFile>& files, TiffDescription description, const Warn& warn) {
  const PageLayout layout = files[0].page;
  for_each_plane(files, [&](const TiffPages& pages, int, int page) {
    if (pages.layout() != layout)
      throw FileFault("page {} differs from the first in size, pixel type, colours or orientation", page + 1);
  });
  const ImageHeader header = tiff_header(layout, description, warn);
  return {header, [files, header, layout, order = description.order, size = header.bytes()] {
            Bytes voxels(size);
            for_each_plane(files, [&](const TiffPages& pages, int plane, int) {
              order.place(header, plane, pages.decode(layout).data(), voxels.data());
            });
            return voxels;
          }};
}

ImageFile open_tiff(const fs::path& path, const std::string& uid, const Warn& warn) {
  TiffFile file = survey_tiff(path, uid, warn);
  if (file.omits_page_headers) return open_headless_pages(file, warn);
  TiffDescription& description = file.description;
  if (description.may_be_repeated && page_count(description.order.across) == 1)
    stack_pages(description, file.pages.size());
  require_whole_stack(file, warn);
  if (description.pages.empty()) {
    for (const auto& [page, offset] : file.pages) file.planes.emplace(file.planes.size(), page);
  }
  return open_tiff_planes({file}, description, warn);
}

}  // namespace voxflow
