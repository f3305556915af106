voxflow_layer(core os)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS VOXFLOW_VERSION="${PROJECT_VERSION}")
