#include "core/text/text.h"

#include <gtest/gtest.h>

namespace voxflow {
namespace {

TEST(Text, SplitTrimsAndKeepsEmptyPieces) {
  EXPECT_EQ(split(" a b,\t, c ,", ','), (std::vector<std::string_view>{"a b", "", "c", ""}));
}

TEST(Text, ANumberIsTheWholeText) {
  EXPECT_EQ(parse_number<double>("+1.5e2"), 150);
  EXPECT_EQ(parse_number<int>("-7"), -7);
  for (const char* text : {"", "+", "+-1", "1.5", "7 ", "4294967296"}) EXPECT_FALSE(parse_number<int>(text)) << text;
}

TEST(Text, BytesComeInPowersOf1024) {
  EXPECT_EQ(parse_bytes("123"), 123);
  EXPECT_EQ(parse_bytes("500MB"), 500 << 20);
  EXPECT_EQ(parse_bytes("1.5 GiB"), 3 << 29);
  for (const char* text : {"", "G", "-1G", "4X", "1.2.3k"}) EXPECT_FALSE(parse_bytes(text)) << text;
  EXPECT_EQ(format_bytes(1023), "1023 bytes");
  EXPECT_EQ(format_bytes(3 << 29), "1.5 GiB");
}

}  // namespace
}  // namespace voxflow
