find_package(ITK 5.2 REQUIRED COMPONENTS ITKImageFunction)

voxflow_tests(field voxflow_field voxflow_reference voxflow_test_devices voxflow_test_support ITKCommon)
target_include_directories(field_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
set_source_files_properties(itk_spline.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
