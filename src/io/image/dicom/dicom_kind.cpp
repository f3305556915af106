#include "io/image/dicom/dicom_kind.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/geometry/geometry.h"
#include "io/image/dicom/dicom_elements.h"
#include "io/text/text.h"

namespace voxflow {
namespace {

enum class Encoding { words, sequence_name, decimals, first_decimal, doubles, floats, shorts };

struct Trait {
  std::uint32_t tag;
  Encoding encoding;
  const char* kinds;
  std::string_view creator{};  ///< Of a private tag.
};

constexpr const char* echo_kinds = "echoes";
constexpr const char* complex_kinds = "parts of a complex image (magnitude, phase, real or imaginary)";
constexpr const char* inversion_kinds = "inversion times";
constexpr const char* b_value_kinds = "b-values";
constexpr const char* gradient_kinds = "diffusion directions";
constexpr const char* velocity_kinds = "directions of velocity encoding";
constexpr const char* image_type_kinds = "kinds of image (ImageType), such as magnitude and phase";

/// The first that differs names the difference.
constexpr auto kind_traits = std::to_array<Trait>({
    {0x0018'0086, Encoding::decimals, echo_kinds},  // EchoNumbers
    {0x0018'0081, Encoding::decimals, echo_kinds},  // EchoTime
    {0x0018'9082, Encoding::doubles, echo_kinds},   // EffectiveEchoTime
    {0x0008'9208, Encoding::words, complex_kinds},
    {0x0043'102f, Encoding::shorts, complex_kinds, "GEMS_PARM_01"},
    {0x0018'0082, Encoding::decimals, inversion_kinds},
    {0x0018'9079, Encoding::doubles, inversion_kinds},
    {0x0018'9087, Encoding::doubles, b_value_kinds},
    {0x0019'100c, Encoding::decimals, b_value_kinds, "SIEMENS MR HEADER"},
    {0x0043'1039, Encoding::first_decimal, b_value_kinds, "GEMS_PARM_01"},
    {0x0065'1009, Encoding::doubles, b_value_kinds, "Image Private Header"},
    {0x2001'1003, Encoding::floats, b_value_kinds, "Philips Imaging DD 001"},
    {0x0018'9089, Encoding::doubles, gradient_kinds},
    {0x0019'100e, Encoding::doubles, gradient_kinds, "SIEMENS MR HEADER"},
    {0x0065'1037, Encoding::doubles, gradient_kinds, "Image Private Header"},
    {0x0018'9090, Encoding::doubles, velocity_kinds},
    {0x0018'1314, Encoding::decimals, "flip angles"},
    {0x0018'0060, Encoding::decimals, "X-ray energies"},  // KVP
    {0x0018'937c, Encoding::doubles, "X-ray energies"},   // MonoenergeticEnergyEquivalent
    {0x0018'1210, Encoding::words, "reconstruction kernels"},
    {0x0008'0060, Encoding::words, "modalities"},
    {0x0008'0008, Encoding::words, image_type_kinds},
    {0x0008'9007, Encoding::words, image_type_kinds},  // FrameType
    {0x0008'9209, Encoding::words, "contrasts"},
    {0x0018'9020, Encoding::words, "contrasts"},  // MagnetizationTransfer
    {0x0018'0024, Encoding::sequence_name, "pulse sequences"},
});
static_assert(kind_traits.size() == DicomKind::trait_count);
constexpr std::size_t echo_number = 0;  ///< Its place among them.

/// The sequences that hold those traits in an enhanced file.
constexpr auto kind_groups = std::to_array<std::uint32_t>({
    0x0018'9076,  // DiffusionGradientDirection
    0x0018'9112,  // MRTimingAndRelatedParameters
    0x0018'9114,  // MREcho
    0x0018'9115,  // MRModifier
    0x0018'9117,  // MRDiffusion
    0x0018'9006,  // MRImagingModifier
    0x0018'9197,  // MRVelocityEncoding
    0x0018'9226,  // MRImageFrameType
    0x0018'9314,  // CTReconstruction
    0x0018'9325,  // CTXRayDetails
    0x0018'9329,  // CTImageFrameType
    0x0018'9364,  // MultienergyCTCharacteristics
    0x0018'9751,  // PETFrameType
    0x0020'9170,  // UnassignedSharedConvertedAttributes
    0x0020'9171,  // UnassignedPerFrameConvertedAttributes
    0x0040'9092,  // ParametricMapFrameType
});

/// What a dimension of an enhanced file may point to, if it tells where or when.
constexpr auto space_and_time = std::to_array<std::uint32_t>({
    0x0020'0032, 0x0020'0037, 0x0020'9056, 0x0020'9057,               // position, orientation, stack and place in it
    0x0020'9113, 0x0020'9116,                                         // the groups of the first two
    0x0020'0100, 0x0020'9128, 0x0020'930d, 0x0020'9310,               // temporal position
    0x0008'002a, 0x0054'1300,                                         // AcquisitionDateTime and FrameReferenceTime
    0x0008'0032, 0x0018'9074, 0x0018'9151, 0x0020'0012, 0x0020'9156,  // time and number of the acquisition
    0x0018'1060, 0x0018'9118, 0x0020'9153, 0x0020'9241, 0x0020'9252,  // cardiac phase
    0x0018'9236, 0x0020'9154, 0x0020'9155, 0x2001'1008,               // likewise, and Philips' number for it
    0x0020'9245, 0x0020'9253, 0x0020'9255, 0x0020'9257, 0x0018'9214,  // respiratory phase
});

template <typename Number>
std::vector<double> binary_numbers(std::string_view bytes) {
  std::vector<Number> numbers(bytes.size() / sizeof(Number));
  std::copy_n(bytes.begin(), numbers.size() * sizeof(Number), reinterpret_cast<char*>(numbers.data()));
  return {numbers.begin(), numbers.end()};
}

std::vector<double> numbers_of(std::string_view bytes, Encoding encoding) {
  if (encoding == Encoding::doubles) return binary_numbers<double>(bytes);
  if (encoding == Encoding::floats) return binary_numbers<float>(bytes);
  if (encoding == Encoding::shorts) return binary_numbers<std::int16_t>(bytes);
  if (encoding == Encoding::first_decimal) bytes = bytes.substr(0, bytes.find('\\'));
  return to_numbers(bytes, "\\").value_or(std::vector<double>());
}

std::size_t hash_of_words(std::string_view words) { return words.empty() ? 0 : std::hash<std::string_view>()(words); }

/// Siemens ends a sequence's name with its number of segments, as in "*tfi2d1_15", which follows the heart rate.
std::string_view without_segments(std::string_view name) {
  const std::size_t last = name.find_last_not_of("0123456789");
  return last != std::string_view::npos && name[last] == '_' ? name.substr(0, last) : name;
}

DicomTrait value_of(std::string_view bytes, Encoding encoding) {
  if (encoding == Encoding::sequence_name) return value_of(without_segments(trimmed(bytes)), Encoding::words);
  if (encoding == Encoding::words)
    return {.words = hash_of_words(trimmed(bytes)), .is_stated = !trimmed(bytes).empty()};
  const std::vector<double> numbers = numbers_of(bytes, encoding);
  DicomTrait value{.is_stated = !numbers.empty()};
  for (std::size_t at = 0; at < std::min(numbers.size(), value.numbers.size()); ++at) {
    if (!(std::abs(numbers[at]) < std::numeric_limits<float>::max())) return {};
    value.numbers[at] = static_cast<float>(numbers[at]);
  }
  return value;
}

/// Scanners round their settings, and adjust them a little from one scan to the next; more so from slice to slice.
constexpr double tolerance_in_time = 0.03;
constexpr double tolerance_in_volume = 0.1;

/// Images without inversion or diffusion weighting leave those out. Any other trait that is absent is unknown.
bool is_zero_if_absent(std::string_view kinds) {
  return kinds == inversion_kinds || kinds == b_value_kinds || kinds == gradient_kinds || kinds == velocity_kinds;
}

bool differ_in_trait(const DicomKind& one, const DicomKind& other, std::size_t at, double tolerance) {
  const DicomTrait& a = one.traits[at];
  const DicomTrait& b = other.traits[at];
  if (!(a.is_stated && b.is_stated) && !is_zero_if_absent(kind_traits[at].kinds)) return false;
  const Vec3 u(a.numbers[0], a.numbers[1], a.numbers[2]);
  const Vec3 v(b.numbers[0], b.numbers[1], b.numbers[2]);
  return a.words != b.words || norm(u - v) > tolerance * std::max(norm(u), norm(v));
}

}  // namespace

const char* DicomKind::difference(const DicomKind& other) const {
  for (std::size_t at = 0; at < trait_count; ++at) {
    if (differ_in_trait(*this, other, at, tolerance_in_time)) return kind_traits[at].kinds;
  }
  return nullptr;
}

const char* DicomKind::difference_within_volume(const DicomKind& other) const {
  const bool one_echo = traits[echo_number].is_stated && traits[echo_number] == other.traits[echo_number];
  for (std::size_t at = echo_number + 1; at < trait_count; ++at) {
    const std::string_view kinds = kind_traits[at].kinds;
    const bool counts = kinds == complex_kinds || (kinds == echo_kinds && !one_echo);
    if (counts && differ_in_trait(*this, other, at, tolerance_in_volume)) return kind_traits[at].kinds;
  }
  return nullptr;
}

DicomKindReader::DicomKindReader(const gdcm::DataSet& file) {
  constexpr std::uint32_t dimension_index_sequence = 0x0020'9222;
  constexpr std::uint32_t dimension_index_pointer = 0x0020'9165;
  const std::vector<gdcm::DataSet> dimensions = dicom::items(file, dimension_index_sequence);
  for (std::size_t at = 0; at < dimensions.size(); ++at) {
    const std::vector<double> halves =
        binary_numbers<std::uint16_t>(dicom::raw(dimensions[at], dimension_index_pointer));
    if (halves.size() == 2 && std::ranges::count(space_and_time, halves[0] * 0x1'0000 + halves[1]) == 0)
      other_dimensions_.push_back(at);
  }
}

void DicomKindReader::update(DicomKind& kind, const gdcm::DataSet& data) const {
  constexpr std::uint32_t frame_content_sequence = 0x0020'9111;
  constexpr std::uint32_t stack_id = 0x0020'9056;
  constexpr std::uint32_t dimension_index_values = 0x0020'9157;
  for (std::size_t at = 0; at < kind_traits.size(); ++at) {
    const Trait& trait = kind_traits[at];
    const std::string_view bytes = dicom::raw(data, trait.tag);
    if (!bytes.empty() && (trait.creator.empty() || dicom::is_from(data, trait.tag, trait.creator)))
      kind.traits[at] = value_of(bytes, trait.encoding);
  }
  for (const std::uint32_t group : kind_groups) {
    for (const gdcm::DataSet& item : dicom::items(data, group)) update(kind, item);
  }
  for (const gdcm::DataSet& content : dicom::items(data, frame_content_sequence)) {
    kind.stack = hash_of_words(dicom::text(content, stack_id));
    const std::vector<double> indices = binary_numbers<std::uint32_t>(dicom::raw(content, dimension_index_values));
    std::string others;
    for (const std::size_t at : other_dimensions_) {
      if (at < indices.size()) others += fmt::format("{} ", indices[at]);
    }
    kind.dimensions = hash_of_words(others);
  }
}

}  // namespace voxflow
