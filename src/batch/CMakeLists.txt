voxflow_layer(batch file_jobs)
target_link_libraries(voxflow_batch PRIVATE nlohmann_json::nlohmann_json)
