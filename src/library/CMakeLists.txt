add_library(voxflow_library SHARED)
voxflow_layer(library runtime io)
add_library(voxflow::voxflow ALIAS voxflow_library)
set(folders ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/core/public)
target_include_directories(voxflow_library PUBLIC "$<BUILD_INTERFACE:${folders}>")
target_compile_features(voxflow_library INTERFACE cxx_std_17)
set(headers ${CMAKE_CURRENT_SOURCE_DIR}/voxflow.h ${PROJECT_SOURCE_DIR}/src/core/public/voxflow_errors.h)
# Structs may gain members from one minor version to the next, which asks for no change of source but a new build.
set_target_properties(
  voxflow_library
  PROPERTIES OUTPUT_NAME voxflow EXPORT_NAME voxflow PUBLIC_HEADER "${headers}"
             VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The program is the library's helper process. A link puts it in the same place before it is installed.
include(GNUInstallDirs)
file(RELATIVE_PATH program ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_BINDIR}/voxflow)
target_compile_definitions(voxflow_library PRIVATE PROGRAM_FROM_LIBRARY="${program}")
cmake_path(ABSOLUTE_PATH program BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)
cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${program} is_in_build_folder)
if(is_in_build_folder AND NOT program STREQUAL ${PROJECT_BINARY_DIR}/voxflow)
  cmake_path(GET program PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/voxflow ${program} SYMBOLIC)
endif()
