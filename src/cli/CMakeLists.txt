find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
voxflow_layer(cli batch series template)
target_link_libraries(voxflow_cli PRIVATE Boost::program_options)

add_executable(voxflow main.cpp)
target_link_libraries(voxflow PRIVATE voxflow_cli)
set_target_properties(voxflow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
