find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(voxflow_python STABLE_ABI NB_SUPPRESS_WARNINGS)
voxflow_layer(python batch series template)
# nanobind's own sources answer neither to our warnings nor to our lint.
get_directory_property(nanobind_library BUILDSYSTEM_TARGETS)
list(FILTER nanobind_library INCLUDE REGEX ^nanobind)
set_target_properties(${nanobind_library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_compile_options(${nanobind_library} PRIVATE -w)

# With PYTHONPATH=<build folder>/python, the package can be imported without installing it.
set(package ${PROJECT_BINARY_DIR}/python/voxflow)
set_target_properties(voxflow_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS voxflow/*.py)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/voxflow/distributed ${package}/distributed SYMBOLIC)
# The program is the helper that reads DICOM and HDF5.
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/voxflow ${package}/bin/voxflow SYMBOLIC)

if(SKBUILD)
  install(TARGETS voxflow_python DESTINATION voxflow COMPONENT wheel)
  install(TARGETS voxflow voxflow_itk DESTINATION voxflow/bin COMPONENT wheel)
  install(PROGRAMS ${PROJECT_SOURCE_DIR}/packaging/launcher.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME voxflow
          COMPONENT wheel)
endif()
