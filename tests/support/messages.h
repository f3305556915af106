#pragma once

#include <string>
#include <string_view>

namespace voxflow {

/// What `action` says when it throws an `Error`. Other exceptions pass.
template <typename Error, typename Action>
std::string message_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was thrown)";
}

/// For EXPECT_PRED2, which shows both texts when it fails.
inline bool mentions(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

}  // namespace voxflow
