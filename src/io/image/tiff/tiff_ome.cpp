#include "io/image/tiff/tiff_ome.h"

#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <set>

#include "core/text/spelling.h"
#include "io/files/file_fault.h"
#include "io/image/image.h"
#include "io/image/tiff/tiff_placement.h"
#include "io/text/key_values.h"
#include "io/text/text.h"
#include "io/text/time_units.h"

namespace voxflow {
namespace {

using pugi::xml_node;

/// Whatever its namespace's prefix.
bool is_element(const xml_node& node, std::string_view name) {
  const std::string_view full = node.name();
  return full.substr(full.find(':') + 1) == name;
}

std::vector<xml_node> elements_in(const xml_node& parent, std::string_view name) {
  std::vector<xml_node> found;
  for (const xml_node& node : parent.children()) {
    if (is_element(node, name)) found.push_back(node);
  }
  return found;
}

xml_node element_in(const xml_node& parent, std::string_view name) {
  return parent.find_child([&](const xml_node& node) { return is_element(node, name); });
}

pugi::xml_document ome_document(std::string_view xml) {
  pugi::xml_document document;
  const pugi::xml_parse_result result =
      document.load_buffer(xml.data(), xml.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!result) throw FileFault("its OME-XML is damaged at byte {}: {}", result.offset, result.description());
  return document;
}

std::optional<double> ome_number(const xml_node& node, const std::string& name) {
  const std::string_view text = trimmed(node.attribute(name.c_str()).value());
  const std::optional<double> value = to_number(text);
  if (!value && !text.empty()) throw FileFault("its {} should be a number, and is \"{:.80}\"", name, text);
  return value;
}

/// 0 if it is absent.
int ome_index(const xml_node& node, const std::string& name) {
  const double value = ome_number(node, name).value_or(0);
  if (value < 0 || value > 1e9 || value != std::floor(value)) throw FileFault("its {} is {}", name, value);
  return static_cast<int>(value);
}

TiffAxes ome_axes(const xml_node& pixels, const PageLayout& page) {
  const auto size = [&](char name, int otherwise) {
    return checked_extent(ome_number(pixels, std::string("Size") + name).value_or(otherwise));
  };
  if (size('X', page.width) != page.width || size('Y', page.height) != page.height) {
    throw FileFault("its OME-XML describes planes of {} x {} pixels, and its pages have {} x {}", size('X', page.width),
                    size('Y', page.height), page.width, page.height);
  }
  // SizeC counts each colour of an RGB page.
  const int channels = size('C', 1) / (size('C', 1) % page.samples == 0 ? page.samples : 1);
  TiffAxes axes{{'T', size('T', 1)}, {'C', channels}, {'Z', size('Z', 1)}};
  if (std::ranges::count(axes, 1, &TiffAxis::extent) >= 2) return axes;
  const std::string_view order = pixels.attribute("DimensionOrder").value();
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order.substr(2), std::string_view("ZCT")))
    throw FileFault("its DimensionOrder is \"{:.80}\", so the order of its pages is not known", order);
  std::ranges::sort(axes, std::greater(), [&](const TiffAxis& axis) { return order.find(axis.name); });
  return axes;
}

/// How the TiffData elements of a set of files refer to this one.
struct OmeIdentity {
  std::string uuid;
  std::string file_name;

  bool holds(const xml_node& tiff_data) const {
    const xml_node file = element_in(tiff_data, "UUID");
    if (!file) return true;
    const std::string_view named = trimmed(file.child_value());
    return uuid.empty() || named.empty() ? file.attribute("FileName").value() == file_name : named == uuid;
  }
};

/// A file that stands alone may have been renamed, and some writers give it another UUID than its planes.
bool is_one_file(const xml_node& root) {
  std::set<std::pair<std::string_view, std::string_view>> files;
  for (const pugi::xpath_node& found : root.select_nodes("*/*/*[local-name()='TiffData']")) {
    const xml_node file = element_in(found.node(), "UUID");
    files.emplace(file.child_value(), file.attribute("FileName").value());
  }
  return files.size() <= 1;
}

using HoldsPlanes = std::function<bool(const xml_node& tiff_data)>;

std::string ome_listing(const std::vector<xml_node>& images) {
  std::string lines;
  for (int number = 0; const xml_node& image : images) {
    const xml_node pixels = element_in(image, "Pixels");
    lines += fmt::format("\n  {}  {} x {} x {}, \"{:.80}\"", number++, ome_index(pixels, "SizeX"),
                         ome_index(pixels, "SizeY"), ome_index(pixels, "SizeZ"), image.attribute("Name").value());
  }
  return lines;
}

/// By its number from 0, or else by its ID or name.
xml_node chosen_ome_image(const std::vector<xml_node>& images, const std::string& uid) {
  if (const auto number = parse_within<std::size_t>(uid, 0, images.size() - 1)) return images[*number];
  const auto is_named = [&](const xml_node& image) {
    return image.attribute("ID").value() == uid || image.attribute("Name").value() == uid;
  };
  if (std::ranges::count_if(images, is_named) != 1)
    throw FileFault("has no single OME image {}; it holds:{}", uid, ome_listing(images));
  return *std::ranges::find_if(images, is_named);
}

xml_node image_in_file(const xml_node& root, const HoldsPlanes& holds, const TiffContext& context) {
  const std::vector<xml_node> all = elements_in(root, "Image");
  std::vector<xml_node> images = all;
  const auto runs_of = [](const xml_node& image) { return elements_in(element_in(image, "Pixels"), "TiffData"); };
  const auto is_here = [&](const xml_node& data) {
    return holds(data) && context.pages.contains(ome_index(data, "IFD"));
  };
  if (all.size() > 1 && !context.uid.empty()) {
    images = {chosen_ome_image(all, context.uid)};
    if (runs_of(images[0]).empty()) throw FileFault("does not say which pages hold its OME image {}", context.uid);
    if (std::ranges::none_of(runs_of(images[0]), is_here))
      throw ImageElsewhere("its OME image " + context.uid + " lies in another file; name their folder");
  } else if (all.size() > 1) {
    std::erase_if(images, [&](const xml_node& image) {
      return !runs_of(image).empty() && std::ranges::none_of(runs_of(image), is_here);
    });
  }
  if (images.size() > 1) {
    throw FileFault("holds {} OME images, such as stage positions; choose one with the command's {}, {}, {} or {}:{}",
                    images.size(), setting("uid"), setting("fixed_uid"), setting("moving_uid"),
                    setting("reference_uid"), ome_listing(all));
  }
  if (images.empty() || !element_in(images[0], "Pixels")) throw FileFault("its OME-XML describes none of its pages");
  return images[0];
}

/// The images in one file may differ in size and type.
PageLayout first_page_of(const xml_node& pixels, const HoldsPlanes& holds, const TiffContext& context) {
  const std::vector<xml_node> runs = elements_in(pixels, "TiffData");
  const auto run = std::ranges::find_if(runs, holds);
  const int page = run == runs.end() ? 0 : ome_index(*run, "IFD");
  return context.layout_of && context.pages.contains(page) ? context.layout_of(page) : context.page;
}

/// OME folds further axes, such as angles, tiles or lifetimes, into one of its own, and says so in an annotation.
void require_no_folded_axes(const xml_node& root, const xml_node& image) {
  std::set<std::string_view> own;
  for (const xml_node& owner : {image, element_in(image, "Pixels")}) {
    for (const xml_node& link : elements_in(owner, "AnnotationRef")) own.insert(link.attribute("ID").value());
  }
  for (const xml_node& note : elements_in(element_in(root, "StructuredAnnotations"), "XMLAnnotation")) {
    if (!own.contains(note.attribute("ID").value())) continue;
    for (const xml_node& along : element_in(element_in(note, "Value"), "Modulo").children()) {
      const bool is_long =
          ome_number(along, "End") > ome_number(along, "Start") || elements_in(along, "Label").size() > 1;
      if (is_long && (is_element(along, "ModuloAlongZ") || is_element(along, "ModuloAlongT"))) {
        throw FileFault(
            "has a further axis, \"{:.80}\", among its slices or frames ({}), which is not supported; save each of its "
            "steps to a file of its own",
            along.attribute("Type").value(), along.name());
      }
    }
  }
}

int first_plane_of(const xml_node& tiff_data, const TiffAxes& axes) {
  int plane = 0;
  for (const TiffAxis& axis : axes) {
    const int index = ome_index(tiff_data, std::string("First") + axis.name);
    if (index >= axis.extent) throw FileFault("its First{} is {}, beyond its size", axis.name, index);
    plane = plane * axis.extent + index;
  }
  return plane;
}

std::map<int, int> pages_of_planes(const xml_node& pixels, const TiffAxes& axes, const HoldsPlanes& holds) {
  const int planes = page_count(axes);
  std::multimap<int, xml_node> runs;
  for (const xml_node& data : elements_in(pixels, "TiffData")) runs.emplace(first_plane_of(data, axes), data);
  std::map<int, int> pages;
  int listed = 0;
  for (auto run = runs.begin(); run != runs.end(); ++run) {
    const auto& [first, data] = *run;
    const int room = (std::next(run) == runs.end() ? planes : std::next(run)->first) - first;
    int count = std::max(ome_index(data, "PlaneCount"), ome_index(data, "NumPlanes"));
    // With neither a count nor a first page, it means all pages of its file.
    if (count == 0) count = data.attribute("IFD").empty() ? std::max(room, 1) : 1;
    if (count > room) throw FileFault("its TiffData give more pages than it has planes, from plane {} on", first + 1);
    listed += count;
    if (!holds(data)) continue;
    for (int at = 0, first_page = ome_index(data, "IFD"); at < count; ++at) pages[first + at] = first_page + at;
  }
  if (runs.empty()) return {};
  if (listed < planes)
    throw FileFault("is incomplete: its TiffData give a page for {} of its {} planes", listed, planes);
  if (pages.empty()) throw FileFault("is not among the files that its OME-XML lists; was it renamed?");
  return pages;
}

/// The mean step between the frames of the first slice and channel that have times; 0 if there are none.
double mean_time_step(const xml_node& pixels, const Warn& warn) {
  std::map<std::pair<int, int>, std::map<int, xml_node>> histories;
  for (const xml_node& plane : elements_in(pixels, "Plane")) {
    if (to_number(plane.attribute("DeltaT").value()))
      histories[{ome_index(plane, "TheZ"), ome_index(plane, "TheC")}][ome_index(plane, "TheT")] = plane;
  }
  if (histories.empty()) return 0;
  const auto unit = [](const xml_node& plane) { return plane.attribute("DeltaTUnit").as_string("s"); };
  const auto seconds = [&](const xml_node& plane) {
    return ome_number(plane, "DeltaT").value() * seconds_per(unit(plane));
  };
  const auto& [first_frame, first] = *histories.begin()->second.begin();
  const auto& [last_frame, last] = *histories.begin()->second.rbegin();
  for (const xml_node& plane : {first, last}) {
    if (time_step_in_seconds(1, unit(plane), warn) == 0) return 0;
  }
  return seconds(last) > seconds(first) ? (seconds(last) - seconds(first)) / (last_frame - first_frame) : 0;
}

/// By more than every writer says, such as by a name, a colour or a wavelength.
bool is_described_channel(const xml_node& channel) {
  return std::ranges::any_of(std::array{"Name", "Color", "Fluor", "EmissionWavelength", "ExcitationWavelength"},
                             [&](const char* name) { return *channel.attribute(name).value() != '\0'; });
}

TiffDescription describe_ome(const xml_node& root, const HoldsPlanes& holds, const TiffContext& context) {
  const xml_node image = image_in_file(root, holds, context);
  require_no_folded_axes(root, image);
  const xml_node pixels = element_in(image, "Pixels");
  const PageLayout page = first_page_of(pixels, holds, context);
  TiffDescription result{.order = {ome_axes(pixels, page), axes_of(page)}};
  result.skips_pages = elements_in(root, "Image").size() > 1;
  KeyValues remarks;
  remarks.add_line(element_in(image, "Description").child_value());
  result.placement = remarks.text(placement_key);
  result.pages = pages_of_planes(pixels, result.order.across, holds);
  result.is_part_of_set = !result.pages.empty() && std::ssize(result.pages) < page_count(result.order.across);
  result.calibrated = result.palette_is_for_display = true;
  result.may_be_repeated = false;
  result.confirms_channels = std::ranges::any_of(elements_in(pixels, "Channel"), is_described_channel);
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = std::string("PhysicalSize") + "XYZ"[axis];
    result.set_spacing(axis, ome_number(pixels, key), pixels.attribute((key + "Unit").c_str()).as_string("um"));
  }
  if (result.order.extent('T') == 1) return result;
  if (const double step = ome_number(pixels, "TimeIncrement").value_or(0); step > 0) {
    result.time_step = time_step_in_seconds(step, pixels.attribute("TimeIncrementUnit").as_string("s"), context.warn);
  } else {
    result.time_step = mean_time_step(pixels, context.warn);
  }
  return result;
}

}  // namespace

bool is_ome_xml(std::string_view text) {
  return text.find("<OME") != std::string_view::npos || text.find(":OME ") != std::string_view::npos;
}

TiffDescription parse_ome(std::string_view xml, const TiffContext& context) {
  pugi::xml_document document = ome_document(xml);
  const OmeIdentity identity{document.document_element().attribute("UUID").value(), context.file_name};
  const xml_node link = element_in(document.document_element(), "BinaryOnly");
  if (!link.empty()) document = ome_document(context.read_metadata(link.attribute("MetadataFile").value()));
  const xml_node root = document.document_element();
  const bool alone = is_one_file(root);
  return describe_ome(
      root, [&](const xml_node& data) { return alone || identity.holds(data); }, context);
}

}  // namespace voxflow
