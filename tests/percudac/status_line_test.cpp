#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "tests/percudac/fixtures.hpp"

namespace percuda::cli {
namespace {

using ::testing::ContainsRegex;

class OnTerminal : public InFolder {
 protected:
  // What the command sends to standard error, if that is a terminal.
  std::string shown_by(std::string_view command) const {
    const Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
    EXPECT_TRUE(::grantpt(terminal.number()) == 0 && ::unlockpt(terminal.number()) == 0);
    shell(fmt::format("exec 2>{}\n{}", ::ptsname(terminal.number()), command));
    std::string shown;
    std::array<char, 4096> buffer{};
    for (ssize_t count = 0; (count = ::read(terminal.number(), buffer.data(), buffer.size())) > 0;) {
      shown.append(buffer.data(), count);
    }
    return shown;
  }
};

TEST_F(OnTerminal, ALongRunShowsHowFarItIsAndThenErasesThat) {
  put_kernel("sub k :Kernel(size => 4) { 1 while $x == 2 }");
  const std::string run = "percudac run k.pl --engine interp --timeout 2";
  EXPECT_THAT(
      shown_by(run + " 2>piped & " + run + "; wait"),
      ContainsRegex("\rrunning k on interp: 50% of 4 cells, [0-9]+ s\r +\rk.pl:3:5: error: interrupted"));
  EXPECT_THAT(contents("piped"), StartsWith("k.pl:3:5: error: interrupted"));
}

TEST_F(OnTerminal, AShortRunShowsOnlyWhatItPrints) {
  put_kernel("sub k :Kernel { say 7; return }");
  EXPECT_EQ(shown_by("percudac run k.pl --engine interp"), "7\r\n");
}

}  // namespace
}  // namespace percuda::cli
