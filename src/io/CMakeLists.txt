find_package(ITK 5.2 REQUIRED COMPONENTS ITKNIFTI ITKMetaIO ITKNrrdIO ITKGDCM)
find_package(TIFF 4.5 REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DEFLATE_LIBRARY deflate REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

voxflow_layer(io core)
# ITK's format libraries, without the ImageIO classes above them, which lose data in silence and are slow to load.
target_include_directories(voxflow_io SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(voxflow_io PRIVATE ITKniftiio ITKMetaIO ITKNrrdIO gdcmMSFF TIFF::TIFF ZLIB::ZLIB
                                         ${DEFLATE_LIBRARY} ${CSV_LIBRARY})
