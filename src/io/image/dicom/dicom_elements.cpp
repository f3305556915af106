#include "io/image/dicom/dicom_elements.h"

#include <gdcmSequenceOfItems.h>

#include <algorithm>

#include "io/text/text.h"

namespace voxflow::dicom {

std::string_view raw(const gdcm::DataSet& data, std::uint32_t tag) {
  const gdcm::Tag key(tag);
  const gdcm::ByteValue* value = data.FindDataElement(key) ? data.GetDataElement(key).GetByteValue() : nullptr;
  return value == nullptr ? std::string_view() : std::string_view(value->GetPointer(), value->GetLength());
}

std::string text(const gdcm::DataSet& data, std::uint32_t tag) { return std::string(trimmed(raw(data, tag))); }

std::vector<gdcm::DataSet> items(const gdcm::DataSet& data, std::uint32_t tag) {
  std::vector<gdcm::DataSet> found;
  const gdcm::Tag key(tag);
  if (!data.FindDataElement(key)) return found;
  if (const auto sequence = data.GetDataElement(key).GetValueAsSQ()) {
    for (const gdcm::Item& item : sequence->Items) found.push_back(item.GetNestedDataSet());
  }
  return found;
}

std::vector<std::uint16_t> words(const gdcm::DataSet& data, std::uint32_t tag) {
  const std::string_view bytes = raw(data, tag);
  std::vector<std::uint16_t> values(bytes.size() / 2);
  std::copy_n(bytes.begin(), 2 * values.size(), reinterpret_cast<char*>(values.data()));
  return values;
}

bool is_from(const gdcm::DataSet& data, std::uint32_t tag, std::string_view creator) {
  return text(data, (tag & 0xffff'0000) | (tag >> 8 & 0xff)) == creator;
}

}  // namespace voxflow::dicom
