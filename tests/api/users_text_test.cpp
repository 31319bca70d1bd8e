// A host whose kernels its users write: it finds out what they are, and whose fault an error is.

#include <gmock/gmock.h>

#include "tests/api/fixtures.hpp"

namespace percuda::tests {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::StartsWith;

Error error_from(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error("nothing was thrown");
}

TEST(UsersText, ListsItsKernelsAndTheirParameters) {
  EXPECT_THAT(kernel_names(kernels), ElementsAre("add", "divide", "transpose", "set", "spin"));
  EXPECT_THAT(kernel_names("sub one { 1 } my $f = sub { 3 }; sub two { 2 }", {.library = "sub helper { 0 }"}),
              ElementsAre("one", "two"));
  EXPECT_THAT(kernel_names(""), ElementsAre());
  const Kernel fill(
      "sub fill :Kernel(size => 'm', argument => [m => 'f']) ($m, $with = 1) { $m->[$x][$y] = $with }");
  EXPECT_EQ(fill.name(), "fill");
  EXPECT_FALSE(fill.is_plain());
  EXPECT_THAT(fill.parameters(), ElementsAre(FieldsAre("m", PERCUDA_FLOAT32, 2, true, false),
                                             FieldsAre("with", PERCUDA_NO_TYPE, 0, false, true)));
}

TEST(UsersText, TakesArgumentsByName) {
  const Kernel scale("sub f :Kernel(size => 'in') ($in, $out, $gain = 2) { $out->[$x] = $gain * $in->[$x] }");
  Array<int> out;
  NamedArguments arguments;
  arguments.set("out", out).set("in", Ints{1, 2}).offer("time", 0.5);
  scale(arguments);
  EXPECT_EQ(out.to_vector(), (Ints{2, 4}));
  scale(arguments.offer("gain", 10));
  EXPECT_EQ(out.to_vector(), (Ints{10, 20}));

  const auto refuses = [&](const NamedArguments& wrong, const char* words) {
    EXPECT_THAT([&] { scale(wrong); }, testing::ThrowsMessage<std::invalid_argument>(HasSubstr(words)));
  };
  refuses(NamedArguments(arguments).set("gian", 1), "no parameter named 'gian'; it has $in $out $gain");
  refuses(NamedArguments().set("out", out), "no value for $in");
  refuses(NamedArguments(arguments).set("out", std::as_const(out)), "writes $out, but the array is const");
}

TEST(UsersText, MayBeAnExpression) {
  const Kernel total("$price * $count", {.parameters = "$price, $count = 1"});
  EXPECT_EQ(total(2.5, 4)[0].number(), 10);
  EXPECT_EQ(total(NamedArguments().set("price", 3))[0].number(), 3);
  EXPECT_THAT(Kernel("my $s = 0; $s += $_ for 1 .. $n; $s", {.parameters = "$n"}).explain(9),
              HasSubstr("for 1 .. $n"));
  Ints cells(3);
  Kernel("$v->[$x] = $x ** 2  # Squares.", {.parameters = "$v", .attribute = "size => 'v'"})(cells);
  EXPECT_EQ(cells, (Ints{0, 1, 4}));
}

TEST(UsersText, AnExpressionsErrorsAreAtItsOwnPlaces) {
  const auto error_in = [](const char* text, const char* parameters = "$n") {
    return std::string(
        error_from([&] { Kernel(text, {.file = "typed", .parameters = parameters})(0); }).what());
  };
  EXPECT_THAT(error_in("1 + $m"), StartsWith("typed:1:5: error: "));
  EXPECT_THAT(error_in("my $one = 1;\n$one / $n"), StartsWith("typed:2:1: error: Illegal division by zero"));
  EXPECT_THAT(error_in("$n +"), StartsWith("typed:1:5: error: "));
  EXPECT_THAT(error_in("abs($n"),
              StartsWith("typed:1:7: error: syntax error: expected `)`, found the end of the text"));
  EXPECT_THAT(error_in("do { abs($n }"), HasSubstr("expected `)`, found `}`"));
  EXPECT_THAT(error_in("1 } sub other { 2"), HasSubstr("the braces in typed do not match"));
  EXPECT_THAT(error_in("1", "n"), StartsWith("error: <parameters> is not Perl: sub formula (n)"));
}

TEST(UsersText, MayBeAnUnmarkedSub) {
  EXPECT_EQ(Kernel("sub twice ($n) { 2 * $n }")(4)[0].number(), 8);
  constexpr std::string_view both = "sub twice ($n) { 2 * $n } sub fill ($v) { $v->[$x] = twice($x) }";
  Ints cells(2);
  Kernel(both, {.name = "fill", .attribute = "size => 'v'"})(cells);
  EXPECT_EQ(cells, (Ints{0, 2}));
  EXPECT_TRUE(
      fails_with(PERCUDA_ERROR_ARGUMENT, "twice, fill\nhelp: choose one by its name", [&] { Kernel{both}; }));
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_OPTION, "<attribute>:1:", [&] {
    Kernel(both, {.name = "fill", .attribute = "sise => 'v'"});
  }));
}

TEST(UsersText, SharesSubsAndImportsWithALibrary) {
  const std::string helpers =
      "use List::Util 'max';\nuse constant GAIN => 10;\nsub share ($of) { GAIN / $of }\n";
  const Kernel uses("max(share($n), GAIN / 5)",
                    {.parameters = "$n", .library = helpers, .library_file = "helpers.pl"});
  EXPECT_EQ(uses(2)[0].number(), 5);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARITHMETIC, "helpers.pl:3:", [&] { uses(0); }));

  const std::string each = "sub apply :Kernel(size => 'v') ($v) { $v->[$x] = formula($v->[$x]) }";
  Ints cells{1, 2};
  Kernel("$old + 1", {.parameters = "$old", .library = each})(cells);
  Kernel("sub formula ($old) { $old * 10 }", {.library = each})(cells);
  EXPECT_EQ(cells, (Ints{20, 30}));
}

TEST(UsersText, IsNotBlamedForTheHostsCall) {
  const Kernel scale("sub scale :Kernel(size => 'v', argument => [by => 'C']) ($v, $by) { $v->[$x] /= $by }");
  const auto expect_blame = [](const char* start, const std::function<void()>& call) {
    const Error error = error_from(call);
    EXPECT_THAT(std::string(error.message()), StartsWith(start));
    EXPECT_EQ(error.line(), 0) << start;
    EXPECT_THAT(error.what(), HasSubstr(": note: it is "));
  };
  Ints cells(4);
  expect_blame("the call of scale is wrong: Too few", [&] { scale(cells); });
  expect_blame("the call of scale is wrong: Too many", [&] { scale(cells, 1, 2); });
  expect_blame("the call of scale is wrong: the kernel writes $v", [&] { scale(std::as_const(cells), 1); });
  expect_blame("the call of clear is wrong: the kernel writes $v, which is read-only",
               [&] { Kernel("sub clear ($v) { $_ = 0 for @$v }")(std::as_const(cells)); });
  expect_blame("the call of scale is wrong: $by: 1000 does not fit", [&] { scale(cells, 1000); });
  expect_blame(
      "wrong rank: the call of scale gives a scalar as argument 1, but $v is used as an array of 1 dimension",
      [&] { scale(4, 1); });
  expect_blame("wrong rank: the call of scale gives an array of 2 dimensions as argument 1", [&] {
    scale(View::of(cells, {2, 2}), 1);
  });
  EXPECT_EQ(error_from([&] { scale(cells, 0); }).line(), 1);
}

}  // namespace
}  // namespace percuda::tests
