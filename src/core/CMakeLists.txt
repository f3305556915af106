voxflow_layer(core os)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS VOXFLOW_VERSION="${PROJECT_VERSION}")
find_package(nlohmann_json REQUIRED)
target_link_libraries(voxflow_core PRIVATE nlohmann_json::nlohmann_json)
