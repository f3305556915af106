find_package(ITK 5.2 REQUIRED COMPONENTS ITKDisplacementField ITKImageGrid ITKIONIFTI ITKIOMeta ITKIONRRD)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)

add_library(voxflow_test_commands STATIC support/command_fixture.cpp support/process.cpp)
target_compile_options(voxflow_test_commands PRIVATE -O0)
target_compile_definitions(voxflow_test_commands PUBLIC VOXFLOW_PROGRAM="$<TARGET_FILE:voxflow>")
target_link_libraries(voxflow_test_commands PUBLIC voxflow_test_io voxflow_device voxflow_test_support
                                                   nlohmann_json::nlohmann_json)

# Makes <name>_tests from a folder of tests that run the program; further arguments are libraries.
function(voxflow_command_tests name)
  voxflow_tests(${name} voxflow_test_commands ${ARGN})
  add_dependencies(${name}_tests voxflow)
endfunction()

voxflow_command_tests(cli ITKCommon ITKTransform ITKIONIFTI ITKIOMeta ITKIONRRD util)
target_compile_definitions(cli_tests PRIVATE DEMO_FOLDER="${PROJECT_SOURCE_DIR}/data")
target_include_directories(cli_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
set_source_files_properties(itk_warp.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

foreach(shim opencl_faults other_drivers signal_in_write)
  add_library(${shim} MODULE ../support/${shim}.cpp)
  target_include_directories(${shim} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  # These run before a sanitizer has started.
  target_compile_options(${shim} PRIVATE -fno-sanitize=all)
  target_link_options(${shim} PRIVATE -fno-sanitize=all)
  string(TOUPPER ${shim}_LIBRARY macro)
  target_compile_definitions(cli_tests PRIVATE ${macro}="$<TARGET_FILE:${shim}>")
  add_dependencies(cli_tests ${shim})
endforeach()

add_test_folders()
