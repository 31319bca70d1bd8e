// What is said of block-level kernels and kinds of memory that are wrong. tests/kernels/block has the right
// ones.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "runtime/runner/runner.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

// The body starts on line 3.
std::string block_file(std::string_view options, std::string_view body) {
  return fmt::format(
      "use v5.36; use PerCUDA qw(:block :texture);\nsub k :Kernel({}) ($in, $out) {{\n{}\n}}\n", options,
      body);
}

struct WrongKernel {
  std::string_view options;
  std::string_view body;
  std::string_view error;  // Its start.
  std::string_view arguments = "in:f=iota:128 out:f=zeros:128";
};

void expect_errors(std::initializer_list<WrongKernel> kernels) {
  for (const WrongKernel& kernel : kernels) {
    std::vector<runtime::Argument> arguments = arguments_from(kernel.arguments);
    const std::string error = error_of([&] {
      runtime::Runner("k.pl", block_file(kernel.options, kernel.body), "", {})
          .run(arguments, {}, {.engine = Engine::Interp});
    });
    EXPECT_EQ(error.substr(0, kernel.error.size()), kernel.error) << kernel.body << "\n" << error;
  }
}

constexpr std::string_view of_64 = "size => 'out', block => [64]";

TEST(Blocks, InterpNamesTheThreadsOfAMissingBarrier) {
  expect_errors({
      {of_64, "my @t :Shared(64);\n$t[$x % 64] = 1;\n$out->[$x] = $t[63 - $x % 64];",
       "4:1: race, by a missing barrier: thread 32 of block 0 writes $t[32], which thread 31 reads"},
      {of_64, "my @t :Shared(1); $t[0] = 1 if $x % 64 == 0;\n$out->[$x] = $t[0];",
       "4:14: race, by a missing barrier: thread 1 of block 0 reads $t[0], which thread 0 writes"},
      // A shuffle is no barrier, and a thread's own read does not hide another's.
      {of_64,
       "my @t :Shared(1); $t[0] = 1 if $x == 0; sync_threads();\nmy $v = shuffle($t[0], 0);\n$t[0] = $v if "
       "$x == 0;",
       "5:1: race, by a missing barrier: thread 0 of block 0 writes $t[0], which thread 1 reads"},
      {"size => [4, 4], block => [2, 2]", "atomic_add($out->[0], 1);\n$in->[4 * $x + $y] = $out->[0];",
       "3:1: race, by a missing barrier: thread (0, 1) of block (0, 0) updates $out->[0], which thread (0, "
       "0) reads"},
      {of_64, "$out->[$x] = 1; sync_threads();\n$in->[$x] = $out->[$x % 64 ^ 1];",
       "4:13: race: thread 0 of block 1 reads $out->[1], which thread 1 of block 0 writes"},
  });
}

TEST(Blocks, InterpNamesTheThreadsThatSkipAMeeting) {
  expect_errors({
      {of_64, "return if $x >= 100;\nsync_threads();",
       "4:1: skipped barrier: some threads of the block do not reach this `sync_threads`: in block 1, "
       "threads 0 to "
       "35 came, and threads 36 to 63 did not"},
      {of_64, "if ($x % 2) { sync_threads() }\nelse { sync_threads() }",
       "4:8: skipped barrier: some threads of the block do not reach this `sync_threads`: in block 0, "
       "threads 0, 2, "
       "4 and others came, and threads 1, 3, 5 and others did not"},
      {of_64, "ballot(1) if $x != 40;\nsync_threads();",
       "3:1: skipped ballot: some threads of the warp do not reach this `ballot`: in block 0, threads 32 to "
       "39 and "
       "41 to 63 came, and thread 40 did not"},
  });
}

TEST(Blocks, InterpNamesTheThreadThatReadsUnwrittenMemory) {
  expect_errors({
      {of_64,
       "my @t :Shared(2, 32); $t[0][lane()] = 1 if $x < 32; sync_threads();\n$out->[$x] = 1 / $t[$x >> "
       "5][lane()];",
       "4:18: uninitialized shared memory: thread 32 of block 0 reads $t[1][0], which no thread has written"},
      {of_64, "my @t :Shared(1); $t[0] = 0 if $x == 0; sync_threads();\n$t[0]++;",
       "4:1: uninitialized shared memory: thread 0 of block 1 updates $t[0], which no thread has written"},
  });
}

TEST(Blocks, LimitsAreAGpusOnEveryEngine) {
  expect_errors({
      {"size => 'out', block => [32, 33]", "",
       "2:39: too large a block: it has 1056 threads, and the most is 1024"},
      {"size => [1, 1, 1], block => [65]", "",
       "2:5: too large a block: it has 65 threads along the first of three axes"},
      {of_64, "my @a :Shared(12000, type => 'f');\nmy @b :Shared(145);",
       "4:1: too much shared memory: with @b a block needs 49168 bytes, and it has 49152"},
      {of_64, "my @a :Shared(2e9, 2e9, 2e9);", "3:1: too much shared memory"},
      {"size => 'out', memory => [in => 'constant']", "$out->[$x] = $in->[0];",
       "2:47: too much constant memory: with $in the kernel needs 65552 bytes",
       "in:f=zeros:16385 out:f=zeros:1"},
      {"size => 'out', memory => [in => 'texture']", "$out->[$x] = texture($in, 0, 0);",
       "2:47: too large a texture or surface: it has 65537 elements along axis 0",
       "in:C=zeros:65537x1 out:f=zeros:1"},
  });
}

TEST(Blocks, MisusesAreNamed) {
  expect_errors({
      {"size => 'out'", "sync_threads();", "3:1: `sync_threads` needs the option `block`"},
      {"", "atomic_add($out->[0], 1);", "3:1: not supported: `atomic_add` in a plain kernel"},
      {"block => [64]", "", "2:8: the options 'block' and 'memory' are only for a grid kernel"},
      {"size => 'out', block => [8, 8]", "", "2:5: wrong rank: `block` has 2 dimensions, and the grid has 1"},
      {"size => 'out', block => 8, parallel => 0", "", "2:5: a block-level kernel cannot have parallel => 0"},
      {of_64, "shuffle(1, 0, 12);", "3:1: a shuffle's width of 12 is out of range"},
      {of_64, "shuffle_up(1, $x);", "3:1: a shuffle by 32 is out of range"},
      {of_64, "shuffle(1);", "3:1: Too few arguments for subroutine 'shuffle' (got 1; expected 2)"},
      {of_64, "$out->[$x] = thread_index(3);", "3:14: axis 3 is out of range"},
      {of_64, "my $sum = 0; atomic_add($sum, 1);", "3:25: `atomic_add` takes an element of an array first"},
      {of_64, "my $t :Shared(1);", "3:1: not supported: `:Shared` on anything but one array"},
      {of_64, "my @t :Shared(2) = (1, 2);", "3:1: not supported: giving a shared array its values"},
      {of_64, "my @t :Shared($x);", "3:15: an extent of a shared array is a constant from 1 up"},
      {of_64, "my @t :Shared(4, type => 'C');\n$t[0] = 256;", "4:1: 256 does not fit type 'C'"},
      {of_64, "my @t :Shared(64);\n$t[$x % 64] = $in->[$x + 1];", "4:15: index 128 is out of range for $in"},
  });
}

TEST(MemoryKinds, MisusesAreNamed) {
  constexpr std::string_view texture = "size => 'out', memory => [in => 'linear texture']";
  expect_errors({
      {"size => 'out', memory => [in => 'linear nearest texture']", "",
       "2:47: the option 'memory' takes 'constant', 'surface' or"},
      {"size => 'out', memory => [out => 'constant']", "$out->[$x] = 1;",
       "2:48: $out is written, so it cannot be constant"},
      {"size => 'out', memory => [out => 'surface']", "$out->[$x]++;",
       "3:1: not supported: reading $out, which is a surface"},
      {"size => 'out', memory => [out => 'surface']", "my $to = $x ? $in : $out; $to->[$x] = 1;",
       "3:1: not supported: a choice between a surface"},
      {"size => 'out'", "$out->[$x] = texture($in, 0);", "3:22: $in is not a texture"},
      {texture, "$out->[$x] = texture($in, 0, 0);",
       "3:14: wrong rank: $in has 1 dimension, and this gives 2 coordinates"},
      {texture, "$out->[$x] = texture($in, 0);",
       "2:47: $in is a texture, so it needs one of the types f, f16, C and S", "in=[1] out=[0]"},
      {texture, "$out->[$x] = texture($in, 0);",
       "3:14: every coordinate is out of range for $in, which is empty", "in:f=[] out=[0]"},
      {texture, "", "2:47: wrong rank: `memory` is for arrays, and $in is none", "in=1 out=[0]"},
  });
}

TEST(Blocks, AnUpdateOfAThreadsOwnSharedElementIsNotAtomic) {
  const auto updates = [](std::string_view index) {
    const std::string body = fmt::format("my @t :Shared(64); my $me = thread_index(0); $t[{}] += 1;", index);
    return count_statements<ir::Update>(Trial(block_file(of_64, body), "in=[1] out=zeros:64").optimised());
  };
  EXPECT_EQ(updates("$me"), 0);
  EXPECT_EQ(updates("$x % 32"), 1);
}

}  // namespace
}  // namespace percuda::tests
