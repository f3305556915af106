find_package(nlohmann_json REQUIRED)

voxflow_layer(study pipeline)
target_link_libraries(voxflow_study PRIVATE nlohmann_json::nlohmann_json)
