#include "io/image/header_keys.h"

#include <fmt/core.h>

#include "core/text/text.h"

namespace voxflow {
namespace {

// ITK gives the codes the same keys when it converts a NIfTI file.
constexpr std::string_view sform_key = "sform_code";
constexpr std::string_view qform_key = "qform_code";
constexpr std::string_view quantity_key = "voxflow_quantity";

}  // namespace

std::string header_keys(const FormCodes& codes, Quantity quantity, std::string_view separator) {
  const auto line = [&](std::string_view key, auto value) { return fmt::format("{}{}{}\n", key, separator, value); };
  std::string lines;
  if (codes != FormCodes{}) lines = line(sform_key, codes.sform) + line(qform_key, codes.qform);
  if (quantity != Quantity::unstated) lines += line(quantity_key, name_of(quantity));
  return lines;
}

void read_header_keys(const KeyValues& keys, ImageHeader& header) {
  const auto code = [&](std::string_view key) { return parse_within<short>(keys.text(key), 0, 32767).value_or(0); };
  if (const FormCodes codes{code(sform_key), code(qform_key)}; codes != FormCodes{0, 0}) header.grid.form_codes = codes;
  if (const std::optional<Quantity> quantity = parse_quantity(keys.text(quantity_key))) {
    header.quantity = *quantity;
    if (is_tensor(*quantity) && quantity != Quantity::tensor_mrtrix && header.channels == 6)
      header.tensor_rows = TensorRows::upper;
    if (quantity != Quantity::vector_lps)
      header.foreign_vectors = fmt::format("values that are marked as {}", name_of(*quantity));
  }
}

}  // namespace voxflow
