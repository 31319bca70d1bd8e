#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "runtime/runner/runner.hpp"
#include "tests/collective/fixtures.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::collective {
namespace {

using testing::HasSubstr;

struct Output {
  std::string printed;
  std::string error;
};

Output output_of(const std::string& body, const std::string& words, Engine engine) {
  runtime::Runner runner("k.pl", tests::kernel_file("size => 'v'", "$v, $total", body), "", {});
  std::vector<runtime::Argument> arguments = tests::arguments_from(words + " total:d=[0]");
  Output output;
  const auto keep = [&](Channel, std::string_view text) { output.printed += text; };
  output.error = tests::error_of([&] { runner.run(arguments, {}, {.engine = engine, .print = keep}); });
  return output;
}

TEST(PrintingOnAGpu, IsInPerlsOrderUpToTheFirstError) {
  if (!gpu_or_skip()) return;
  const std::string prints =
      R"(print "$x $y: ", $v->[$x][$y] / 4, "\n" if $y % 9 == 0; print '.' for 1 .. $y % 3;)";
  for (const std::string more : {"", "$total->[0] += $y;", "die 'here' if $x > 20 && $y == 27; say 'on';"}) {
    const Output wanted = output_of(prints + more, "v:i=iota:37x101", Engine::Interp);
    const Output found = output_of(prints + more, "v:i=iota:37x101", tests::gpu_engine());
    EXPECT_THAT(wanted.printed, HasSubstr("21 27: 537\n"));
    EXPECT_TRUE(found.printed == wanted.printed) << more;
    EXPECT_EQ(found.error, wanted.error);
  }
}

TEST(PrintingOnAGpu, SaysWhenTheLogIsFull) {
  if (!gpu_or_skip()) return;
  const Output found =
      output_of("print $x, $x, $x, $x, $x, $x, $x for 0 .. 20;", "v:C=zeros:30000", tests::gpu_engine());
  EXPECT_THAT(found.error, HasSubstr("does not fit the GPU's log of 64 MiB"));
  EXPECT_THAT(found.error, testing::StartsWith("2:"));
}

}  // namespace
}  // namespace percuda::collective
