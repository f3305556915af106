# ITK's modules for the formats that have no reader here. Those that the ITK at hand lacks are left out.
set(VOXFLOW_ITK_FORMATS "MINC;HDF5;MRC;GIPL;VTK;PNG;JPEG;JPEG2000;BMP;BioRad;Stimulate;Bruker;GE"
    CACHE STRING "The formats that are read through ITK's ImageIO")

set(modules ITKIOImageBase)
foreach(format IN LISTS VOXFLOW_ITK_FORMATS)
  if(ITKIO${format} IN_LIST ITK_MODULES_ENABLED)
    list(APPEND modules ITKIO${format})
  endif()
endforeach()
find_package(ITK 5.2 REQUIRED COMPONENTS ${modules})

set(factories "")
foreach(module IN LISTS modules)
  foreach(factory IN LISTS ${module}_FACTORY_NAMES)
    string(REGEX REPLACE "^ImageIO::(.*)" "VOXFLOW_FACTORY(\\1) " factory ${factory})
    string(APPEND factories ${factory})
  endforeach()
endforeach()

add_library(voxflow_itk MODULE main.cpp)
target_compile_definitions(voxflow_itk PRIVATE "VOXFLOW_ITK_FACTORIES=${factories}")
target_include_directories(voxflow_itk PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(voxflow_itk SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(voxflow_itk PRIVATE ${ITK_LIBRARIES})
target_link_options(voxflow_itk PRIVATE LINKER:--as-needed)
set_target_properties(voxflow_itk PROPERTIES PREFIX "" OUTPUT_NAME voxflow-itk-${PROJECT_VERSION}
                                             LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
