# Makes the library voxflow_<name> from the sources in this folder, on top of the layers that it may include.
function(voxflow_layer name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(voxflow_${name} STATIC ${sources})
  # A unity build takes these and no generated source, so that lint can read it without building anything.
  set_target_properties(voxflow_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
  target_include_directories(voxflow_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  list(TRANSFORM ARGN PREPEND voxflow_ OUTPUT_VARIABLE below)
  target_link_libraries(voxflow_${name} PUBLIC ${below} fmt::fmt Threads::Threads)
endfunction()
