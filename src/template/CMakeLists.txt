voxflow_layer(template batch)
target_link_libraries(voxflow_template PRIVATE nlohmann_json::nlohmann_json)
