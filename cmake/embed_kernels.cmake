# Script: writes OUTPUT, a C++ table of the kernel sources under FOLDER.
file(GLOB_RECURSE files ${FOLDER}/*.cl)
set(table "")
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND table "{\"${name}\", R\"source(${text})source\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"device/sources.h\"
const std::map<std::string_view, std::string_view>& voxflow::embedded_sources() {
  static const std::map<std::string_view, std::string_view> sources{\n${table}};
  return sources;
}
")
