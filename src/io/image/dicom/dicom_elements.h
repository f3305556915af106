#pragma once

#include <gdcmDataSet.h>

#include <cstring>
#include <optional>
#include <string>
#include <vector>

/// Values of a data set, by group and element: 0x0028'0010. One that is absent is empty.
namespace voxflow::dicom {

std::string_view raw(const gdcm::DataSet& data, std::uint32_t tag);
std::string text(const gdcm::DataSet& data, std::uint32_t tag);
std::vector<gdcm::DataSet> items(const gdcm::DataSet& data, std::uint32_t tag);

template <typename Number>
std::optional<Number> binary(const gdcm::DataSet& data, std::uint32_t tag) {
  const std::string_view bytes = raw(data, tag);
  Number value = 0;
  if (bytes.size() != sizeof value) return std::nullopt;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

inline std::optional<std::uint16_t> word(const gdcm::DataSet& data, std::uint32_t tag) {
  return binary<std::uint16_t>(data, tag);
}

std::vector<std::uint16_t> words(const gdcm::DataSet& data, std::uint32_t tag);

/// Whether the block of a private tag is reserved by `creator`.
bool is_from(const gdcm::DataSet& data, std::uint32_t tag, std::string_view creator);

}  // namespace voxflow::dicom
