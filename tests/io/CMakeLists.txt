find_package(ITK 5.2 REQUIRED COMPONENTS ITKIONIFTI ITKIOMeta ITKIONRRD)
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)

voxflow_tests(io voxflow_test_io ${ITK_LIBRARIES} TIFF::TIFF ZLIB::ZLIB)
target_include_directories(io_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
