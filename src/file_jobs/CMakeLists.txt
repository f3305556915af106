voxflow_layer(file_jobs runtime io)
target_link_libraries(voxflow_file_jobs PRIVATE nlohmann_json::nlohmann_json)
