find_package(ITK 5.2 REQUIRED COMPONENTS ITKDisplacementField ITKImageGrid ITKIONIFTI ITKIOMeta ITKIONRRD)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)

voxflow_tests(cli voxflow_io voxflow_device voxflow_test_support nlohmann_json::nlohmann_json
              ITKCommon ITKTransform ITKIONIFTI ITKIOMeta ITKIONRRD)
target_include_directories(cli_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
set_source_files_properties(itk_warp.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(cli_tests PRIVATE VOXFLOW_PROGRAM="$<TARGET_FILE:voxflow>")
add_dependencies(cli_tests voxflow)

foreach(shim opencl_faults signal_in_write)
  add_library(${shim} MODULE ../support/${shim}.cpp)
  # These run before a sanitizer has started.
  target_compile_options(${shim} PRIVATE -fno-sanitize=all)
  target_link_options(${shim} PRIVATE -fno-sanitize=all)
  string(TOUPPER ${shim}_LIBRARY macro)
  target_compile_definitions(cli_tests PRIVATE ${macro}="$<TARGET_FILE:${shim}>")
  add_dependencies(cli_tests ${shim})
endforeach()
target_include_directories(opencl_faults SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
