find_package(PNG 1.6.29 REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(Freetype REQUIRED)
find_library(ZIMG_LIBRARY zimg REQUIRED)
find_file(VOXFLOW_FONT DejaVuSans.ttf REQUIRED DOC "The TrueType font of --preview"
          PATHS /usr/share/fonts PATH_SUFFIXES fonts truetype/dejavu dejavu-sans-fonts TTF)

voxflow_layer(report core)
target_link_libraries(voxflow_report PRIVATE nlohmann_json::nlohmann_json PNG::PNG Boost::headers Freetype::Freetype
                                             ${ZIMG_LIBRARY})

function(embed_asset name file)
  set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_asset.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/embedded_sources_${name}.cpp)
  file(REAL_PATH ${file} file)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DFILE=${file} -DOUTPUT=${output} -P ${embed}
    DEPENDS ${file} ${embed}
    VERBATIM)
  target_sources(voxflow_report PRIVATE ${output})
endfunction()

embed_asset(head_html page/head.html)
embed_asset(report_html page/report.html)
embed_asset(report_css page/report.css)
embed_asset(report_js page/report.js)
embed_asset(series_html page/series.html)
embed_asset(series_css page/series.css)
embed_asset(series_js page/series.js)
embed_asset(font ${VOXFLOW_FONT})
