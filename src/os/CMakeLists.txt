voxflow_layer(os)
target_compile_definitions(voxflow_os PRIVATE VOXFLOW_VERSION="${PROJECT_VERSION}")
target_link_libraries(voxflow_os PUBLIC nlohmann_json::nlohmann_json PRIVATE ${CMAKE_DL_LIBS})
