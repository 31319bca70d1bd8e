#include "src/support/format.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

#include "src/support/diagnostic.hpp"
#include "tests/common/environment.hpp"

namespace percuda::tests {
namespace {

std::string formatted(std::string_view text, const std::vector<Printed>& values) {
  return format(parse_printf(text, {}), values);
}

std::vector<std::string> formats_of_one_value() {
  std::vector<std::string> formats;
  for (const char letter : std::string_view("diuxXobBeEfFgGs")) {
    for (const char* middle :
         {"", "+", " ", "#", "9", "-9", "09", "-09", "+09.3", ".0", "#.0", "#09", "#.4", ".20"}) {
      formats.push_back(fmt::format("%{}{}", middle, letter));
    }
  }
  return formats;
}

// Each line holds a format, a number and our text. Perl prints the lines where its own text differs.
TEST(Printf, AgreesWithPerl) {
  const ScratchFolder folder;
  std::ofstream lines(folder.path() + "/lines");
  for (const std::string& text : formats_of_one_value()) {
    for (const char* number :
         {"0", "1", "-1", "255", "2.5", "-2.75", "0.000012345", "100000", "1234567.5", "1e20", "-1e20",
          "1e19", "1e300", "18446744073709551615", "-9223372036854775808", "Inf", "-Inf", "NaN"}) {
      lines << fmt::format("{}|{}|{}|\n", text, number, formatted(text, {*parse_number(number)}));
    }
  }
  lines.close();
  const std::string command = fmt::format(
      R"(perl -F'\|' -e '$s = sprintf $F[0], $F[1] =~ /e/ ? unpack "d", pack "d", $F[1] : 0 + $F[1]; $s eq $F[2] or $bad = print "$s|$_"; END {{ $? = $bad || $. < 3000 }}' '{}/lines')",
      folder.path());
  EXPECT_EQ(std::system(command.c_str()), 0);
}

TEST(Printf, TakesSizesAndTextFromTheValues) {
  const auto whole = [](int value) { return Printed(Number::integer(value)); };
  EXPECT_EQ(parse_printf("%*.*f%% of %ld", {}).value_count(), 4U);
  EXPECT_EQ(formatted("%*.*f%%|%*s|%.*d", {whole(6), whole(2), "1.5", whole(-3), "a", whole(-1), whole(0)}),
            "  1.50%|a  |0");
  EXPECT_EQ(formatted("%3c|%.2s|%s|%d", {whole(65), "text", {}}), "  A|te||0");
}

TEST(Printf, RefusesWhatItCannotDo) {
  const auto refusal = [](const char* words) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(words));
  };
  EXPECT_THAT([] { formatted("%vd", {}); }, refusal("the conversion `%v`"));
  EXPECT_THAT([] { formatted("%2$s", {}); }, refusal("the conversion `%2$`"));
  EXPECT_THAT([] { formatted("5%", {}); }, refusal("the conversion `%`"));
  EXPECT_THAT([] { formatted("%99999999999d", {}); }, refusal("overflow in the width"));
  EXPECT_THAT([] { formatted("%c", {Number::integer(256)}); }, refusal("`%c` of 256"));
  EXPECT_THAT([] { formatted("%d", {"ten"}); }, refusal("\"ten\" isn't numeric"));
}

}  // namespace
}  // namespace percuda::tests
