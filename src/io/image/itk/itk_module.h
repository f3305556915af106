#pragma once
// Between the helper process and the module that it loads, which alone links ITK's ImageIO classes.

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace voxflow {

/// What an ImageIO makes of a header.
struct ItkHeader {
  std::string reader;  ///< Such as "MINCImageIO".
  std::vector<double> size;
  std::vector<double> spacing;
  std::vector<double> origin;
  std::vector<std::vector<double>> axes;  ///< The direction of each.
  std::string component;                  ///< ITK's name for its type, such as "unsigned_short".
  std::size_t component_bytes = 0;
  std::string pixel;  ///< Such as "rgb" or "vector".
  unsigned components = 1;
  std::map<std::string, std::string> notes;  ///< Its metadata that are text or one double.
};

/// Each function throws a runtime_error with ITK's cause.
class ItkReaders {
 public:
  virtual ~ItkReaders() = default;

  virtual bool has(const std::string& reader) const = 0;
  /// The first that takes the file for one of its own; empty if none does.
  virtual std::string recognise(const std::string& path) const = 0;
  /// Also reads the voxels if there is room for them, of `bytes` bytes.
  virtual ItkHeader read(const std::string& reader, const std::string& path, void* voxels, std::size_t bytes) const = 0;
};

extern "C" [[gnu::visibility("default")]] const ItkReaders* voxflow_itk_readers();

}  // namespace voxflow
