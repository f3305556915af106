# Script: writes OUTPUT, which defines voxflow::assets::NAME as the bytes of FILE.
file(READ ${FILE} bytes HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(SIZE ${FILE} size)
file(WRITE ${OUTPUT} "#include \"report/assets.h\"
const std::string_view voxflow::assets::${NAME}{\"${bytes}\", ${size}};
")
