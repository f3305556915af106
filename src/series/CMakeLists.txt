voxflow_layer(series file_jobs)
target_link_libraries(voxflow_series PRIVATE nlohmann_json::nlohmann_json)
