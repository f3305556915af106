find_package(nlohmann_json REQUIRED)
voxflow_layer(report core)
target_link_libraries(voxflow_report PRIVATE nlohmann_json::nlohmann_json)
