find_package(ITK 5.2 REQUIRED COMPONENTS ITKNIFTI ITKMetaIO ITKNrrdIO ITKGDCM)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_path(HDF5_HEADERS hdf5.h PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(HDF5_ARCHIVE NAMES libhdf5.a hdf5 NAMES_PER_DIR PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(HDF5_SHARED hdf5 PATH_SUFFIXES hdf5/serial REQUIRED)
find_library(SZIP_LIBRARY sz REQUIRED)

voxflow_layer(io core)
# ITK's format libraries, without the ImageIO classes above them, which lose data in silence and are slow to load.
target_include_directories(voxflow_io SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(voxflow_io PRIVATE ITKniftiio ITKMetaIO ITKNrrdIO gdcmMSFF TIFF::TIFF ZLIB::ZLIB
                                         nlohmann_json::nlohmann_json pugixml::pugixml ${DEFLATE_LIBRARY} Boost::headers)
target_include_directories(voxflow_io SYSTEM PRIVATE ${HDF5_HEADERS})
# The shared HDF5 loads curl and all that it needs, which would slow the start of every command. Only a program can take
# the archive, which is not position-independent.
set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
target_link_libraries(voxflow_io INTERFACE $<IF:${is_program},${HDF5_ARCHIVE},${HDF5_SHARED}> ${SZIP_LIBRARY} ZLIB::ZLIB
                                           ${CMAKE_DL_LIBS})

add_subdirectory(image/itk/module)
add_dependencies(voxflow_io voxflow_itk)
