#include "runtime/runner/runner.hpp"

#include <gmock/gmock.h>

#include "runtime/runner/specialisations.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

using runtime::Argument;
using runtime::Runner;

// The last argument after the call, or else the error.
std::string call(Runner& runner, std::vector<Argument> arguments) {
  const std::string error = error_of([&] { runner.run(arguments, {}, {.engine = Engine::Interp}); });
  return error.empty() ? text_of(arguments.back()) : error;
}

struct BindingRow {
  std::string_view options;
  std::string_view parameters;
  std::string_view body;
  std::string_view words;
  std::string_view result;
};

void expect_results(std::initializer_list<BindingRow> rows) {
  for (const BindingRow& row : rows) {
    Runner runner("k.pl", kernel_file(row.options, row.parameters, row.body), "", {});
    EXPECT_EQ(call(runner, arguments_from(row.words)), row.result) << row.options << ": " << row.body;
  }
}

TEST(Runner, GivesAnEmptyArrayTheShapeOfTheGrid) {
  expect_results({
      {"size => 'in'", "$in, $out", "$out->[$x][$y] = $y if $x;", "in=zeros:2x3 out=[]", "[[0,0,0],[0,1,2]]"},
      {"size => ['n', 2]", "$n, $out", "$out->[$x][$y] = $x / 2;", "n=2 out=[]", "[[0,0],[0.5,0.5]]"},
      {"size => 'in', dim => 1", "$in, $out", "$out->[$x] = sum @{$in->[$x]};", "in=iota:2x3 out=[]",
       "[3,12]"},
      {"size => 'in'", "$in, $out", "$out->[$x][$y] = $in->[$x][$y];", "in=[] out=[]", "[]"},
  });
}

TEST(Runner, RefusesOneMixOfTypesTooMany) {
  const Program program("k.pl", kernel_file("size => 1", "$n", ""), "", {});
  runtime::Specialisations known(program, 2);
  const auto error_for = [&](std::string_view words) {
    const std::vector<Argument> arguments = arguments_from(words);
    runtime::Binding binding(program, arguments, {});
    return error_of([&] { known.find_or_make(binding); });
  };
  EXPECT_EQ(error_for("n=1"), "");
  EXPECT_EQ(error_for("n=0.5"), "");
  EXPECT_EQ(error_for("n=null"), "2:5: not supported: calls with over 2 different mixes of types");
  EXPECT_EQ(error_for("n=7"), "");
}

TEST(Runner, CountsTheCellsThatAreDone) {
  Runner runner("k.pl", kernel_file("size => 'out'", "$out", "$out->[$x][$y] = 1;"), "", {});
  for (const Engine engine : {Engine::Interp, Engine::Auto}) {
    runtime::Progress progress;
    std::vector<Argument> arguments = arguments_from("out=zeros:30x70");
    runner.run(arguments, {}, {.engine = engine, .progress = &progress});
    EXPECT_EQ(progress.cells, 2100U);
    EXPECT_EQ(progress.cells_done, 2100U);
  }
}

TEST(Runner, HoldsArgumentsToTheirDeclaredTypes) {
  const std::string_view options = "size => 'out', argument => [n => 'C', out => 'c']";
  const std::string_view body = "$out->[$x] += $n / 2;";
  expect_results({
      {options, "$n, $out", body, "n=5.9 out=[1.9,-9]", "[3,-6]"},
      {options, "$n, $out", body, "n=256 out=[0]", "2:67: $n: 256 does not fit type 'C' (0 to 255)"},
      {options, "$n, $out", body, "n=1 out=[200]",
       "2:71: $out: 200 does not fit type 'c' (-128 to 127), in element [0]"},
      {options, "$n, $out", body, "n=1 out:f=[0]",
       "2:71: $out is declared as 'c', but its array has type 'f'"},
      {options, "$n, $out", body, "n=1 out=[null]",
       "2:71: $out has an uninitialized element, which type 'c' cannot hold"},
  });
}

TEST(Runner, CountsArgumentsAndFillsInATrailingN) {
  expect_results({
      {"size => 'out'", "$out, $N", "$out->[$x][$y] = $N;", "out=zeros:2x1", "[[2],[2]]"},
      {"size => 'out'", "$out, $n = 7", "$out->[$x] = $n;", "out=[0]", "[7]"},
      {"size => 'out'", "$out, $n", "$out->[$x] = $n;", "out=[0]",
       "2:37: Too few arguments for k (got 1): $n is missing"},
      {"size => 'N'", "$out, $N", "$out->[$x] = $N;", "out=[0]",
       "2:35: Too few arguments for k (got 1): $N is missing"},
      {"size => 'out'", "$out", "$out->[$x] = 1;", "out=[0] n=1",
       "2:5: Too many arguments for k (got 2; expected 1)"},
  });
}

TEST(Runner, RefusesAGridThatCannotBe) {
  expect_results({
      {"size => 'n'", "$n", "", "n=-1",
       "2:29: $n is an extent of the grid, so it must be a number from 0 up, not -1"},
      {"size => 'in', dim => 2", "$in", "", "in=[1]",
       "2:8: wrong rank: `size` gives 1 dimension, and `dim` asks for 2"},
      {"size => ['n', 'n']", "$n", "", "n=4294967296", "2:8: overflow: the grid has 2**62 cells or more"},
      {"size => 'out'", "$out", "$out->[$x] = $y;", "out=[1]",
       "3:14: wrong rank: $y has no value in a grid of 1 dimension"},
  });
}

TEST(Runner, FollowsItsSettings) {
  const std::string_view running_sum = "$out->[$x] += $out->[$x - 1] if $x;";
  expect_results({
      {"size => 'out', parallel => 0", "$out", running_sum, "out=[1,2,3]", "[1,3,6]"},
      {"size => 'out'", "$out", running_sum, "out=[1,2,3]",
       "3:15: race: the cell ($x = 2) reads $out->[1], which the cell ($x = 1) updates"},
      {"size => 1", "$out", "$out->[0] += 2**-30;", "out:d=[1]", "[1.0000000009313226]"},
      {"size => 1, precision => 'single'", "$out", "$out->[0] += 2**-30;", "out:d=[1]", "[1]"},
      {"size => 1", "$out", "$out->[0] = 1 / $out->[0];", "out:d=[0]", "3:13: Illegal division by zero"},
      {"size => 1, fast => 1", "$out", "$out->[0] = 1 / $out->[0];", "out:d=[0]", R"(["Inf"])"},
      {"size => 1, fast => 1", "$out", "$out->[1] = 1;", "out:d=[0]",
       "3:1: index 1 is out of range for $out, whose length is 1"},
      {"size => 1, timeout => 0.01", "$n", "1 while $n;", "n=1",
       "2:5: interrupted: the call reached its timeout of 0.01 s"},
  });
}

TEST(Runner, SeesOneArrayUnderTwoNames) {
  Runner runner("k.pl", kernel_file("size => 'q'", "$p, $q", "$q->[$x] /= 2; $q->[$x] += $p->[$x];"), "", {});
  for (const std::string_view word : {"p:d=[2,5]", "p=[2,5]"}) {
    const Argument both = arguments_from(word).at(0);
    EXPECT_EQ(call(runner, {both, both}), "[2,5]");
    EXPECT_EQ(call(runner, {arguments_from(word).at(0), arguments_from(word).at(0)}), "[3,7.5]");
  }
}

TEST(Runner, RefusesArraysThatOverlapOnlyIfItWritesOne) {
  std::array<double, 3> memory{1, 2, 3};
  const auto part = [&](std::size_t first) -> Argument {
    return std::make_shared<runtime::Array>(
        Storage::F64, runtime::Shape{2}, runtime::HostLoan{reinterpret_cast<std::byte*>(&memory.at(first))});
  };
  Runner runner("k.pl", kernel_file("size => 'out'", "$p, $q, $out", "$out->[$x] = $p->[$x] + $q->[$x];"), "",
                {});
  EXPECT_EQ(call(runner, {part(0), part(1), arguments_from("out=[0,0]").at(0)}), "[3,5]");
  EXPECT_EQ(call(runner, {part(0), part(0), part(1)}),
            "2:39: alias: $p and $out share memory, and the kernel writes it");
}

TEST(Runner, WidensAPerlArrayToWhatIsStored) {
  expect_results({
      {"size => 'out'", "$out", "$out->[$x] = $x ? undef : $out->[$x] / 2;", "out=[1,2]", "[0.5,null]"},
      {"size => 'out'", "$out", "$out->[$x] = ~0 if $x;", "out=[-1,2]", "[-1,18446744073709551615]"},
  });
}

}  // namespace
}  // namespace percuda::tests
