#pragma once
// Include this before any ITK header. Debian's ITK knows only the compiler that built it, which keeps clang-tidy out.

#if defined(__clang__)
#pragma push_macro("__clang__")
#pragma push_macro("__GNUC__")
#undef __clang__
#undef __GNUC__
#define __GNUC__ 12
#include <itk_compiler_detection.h>
#pragma pop_macro("__GNUC__")
#pragma pop_macro("__clang__")
#endif
