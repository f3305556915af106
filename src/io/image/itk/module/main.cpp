// ITK's readers of all formats that voxflow has no reader for. They need many libraries, which take longer to load than
// most commands take to start, so this is a module that only a helper process loads.

#include "io/image/itk/module/itk_compiler.h"

#include <itkImageIOBase.h>
#include <itkMetaDataObject.h>

#include <stdexcept>
#include <utility>

#include "io/image/itk/itk_module.h"

// The build lists the factories as VOXFLOW_FACTORY(PNG) and so on.
namespace itk {
#define VOXFLOW_FACTORY(name) void name##ImageIOFactoryRegister__Private();
VOXFLOW_ITK_FACTORIES
#undef VOXFLOW_FACTORY
}  // namespace itk

namespace voxflow {
namespace {

ItkHeader header_of(const itk::ImageIOBase& io) {
  ItkHeader header;
  header.reader = io.GetNameOfClass();
  for (unsigned axis = 0; axis < io.GetNumberOfDimensions(); ++axis) {
    header.size.push_back(static_cast<double>(io.GetDimensions(axis)));
    header.spacing.push_back(io.GetSpacing(axis));
    header.origin.push_back(io.GetOrigin(axis));
    header.axes.push_back(io.GetDirection(axis));
  }
  header.component = itk::ImageIOBase::GetComponentTypeAsString(io.GetComponentType());
  header.component_bytes = io.GetComponentSize();
  header.pixel = itk::ImageIOBase::GetPixelTypeAsString(io.GetPixelType());
  header.components = io.GetNumberOfComponents();
  const itk::MetaDataDictionary& notes = io.GetMetaDataDictionary();
  for (const std::string& key : notes.GetKeys()) {
    if (std::string text; itk::ExposeMetaData(notes, key, text)) header.notes[key] = text;
    if (double number = 0; itk::ExposeMetaData(notes, key, number)) header.notes[key] = std::to_string(number);
  }
  return header;
}

class RegisteredReaders : public ItkReaders {
 public:
  RegisteredReaders() {
#define VOXFLOW_FACTORY(name) itk::name##ImageIOFactoryRegister__Private();
    VOXFLOW_ITK_FACTORIES
#undef VOXFLOW_FACTORY
  }

  bool has(const std::string& reader) const override { return all().contains(reader); }

  std::string recognise(const std::string& path) const override {
    for (const auto& [name, io] : all()) {
      if (io->CanReadFile(path.c_str())) return name;
    }
    return "";
  }

  ItkHeader read(const std::string& reader, const std::string& path, void* voxels, std::size_t bytes) const override {
    try {
      const itk::ImageIOBase::Pointer io = all().at(reader);
      io->SetFileName(path);
      io->ReadImageInformation();
      ItkHeader header = header_of(*io);
      if (voxels == nullptr) return header;
      if (std::cmp_not_equal(io->GetImageSizeInBytes(), bytes))
        throw std::runtime_error("it changed while it was read");
      itk::ImageIORegion region(io->GetNumberOfDimensions());
      for (unsigned axis = 0; axis < io->GetNumberOfDimensions(); ++axis) region.SetSize(axis, io->GetDimensions(axis));
      io->SetIORegion(region);
      io->Read(voxels);
      return header;
    } catch (const itk::ExceptionObject& error) {
      throw std::runtime_error(error.GetDescription());
    }
  }

 private:
  static std::map<std::string, itk::ImageIOBase::Pointer> all() {
    std::map<std::string, itk::ImageIOBase::Pointer> readers;
    for (const auto& object : itk::ObjectFactoryBase::CreateAllInstance("itkImageIOBase"))
      readers[object->GetNameOfClass()] = dynamic_cast<itk::ImageIOBase*>(object.GetPointer());
    return readers;
  }
};

}  // namespace

const ItkReaders* voxflow_itk_readers() {
  static const RegisteredReaders readers;
  return &readers;
}

}  // namespace voxflow
