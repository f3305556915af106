find_package(OpenCL REQUIRED)
find_package(nlohmann_json REQUIRED)
voxflow_layer(device core)
target_link_libraries(voxflow_device PRIVATE OpenCL::OpenCL nlohmann_json::nlohmann_json)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cl/*.cl)
set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_kernels.cmake)
add_custom_command(
  OUTPUT embedded_sources.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/cl -DOUTPUT=embedded_sources.cpp -P ${embed}
  DEPENDS ${kernels} ${embed}
  VERBATIM)
target_sources(voxflow_device PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_sources.cpp)
