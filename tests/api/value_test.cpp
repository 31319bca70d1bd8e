// Text, lists and hashes, and the plain kernels that take and return them.

#include <array>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "tests/api/fixtures.hpp"

namespace percuda::tests {
namespace {

Kernel on_interp(const std::string& sub) {
  return Kernel("use v5.36; use PerCUDA; sub f :Kernel" + sub, {.engine = PERCUDA_ENGINE_INTERP});
}

Value rectangle_of(const Array<double>& values) {
  return Value::adopt(detail::make<percuda_list>(percuda_list_from_arrays, values.handle(), nullptr));
}

std::uintptr_t identity(const Value& value) { return percuda_value_identity(&value.handle()); }

TEST(CppValue, HoldsEachKindExactly) {
  static_assert(sizeof(percuda_value) == 24, "programs that are built already have arrays of these");
  const Value row = Value::list({1, 2.5});
  const Value all = Value::list({std::nullopt, UINT64_MAX, "a", row, Value::hash({{"row", row}})});
  EXPECT_EQ(all[0].kind(), PERCUDA_VALUE_UNDEF);
  EXPECT_EQ(all[1].number<std::uint64_t>(), UINT64_MAX);
  EXPECT_EQ(all[2].text(), "a");
  EXPECT_EQ(all[3].to_vector(), (std::vector{1.0, 2.5}));
  EXPECT_EQ(identity(all[4].to_map().at("row")), identity(row));
  EXPECT_EQ(Value::list({0.5, INT64_MAX})[1].number<std::int64_t>(), INT64_MAX);
}

TEST(CppValue, RefusesWhatItCannotGive) {
  EXPECT_THROW(Value("7").number(), std::invalid_argument);
  EXPECT_THROW(Value(0.5).number<int>(), std::range_error);
  EXPECT_THROW(Value(-1).number<unsigned>(), std::range_error);
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "past the list's end", [] { Value::list()[0]; }));
  Value deep = Value::list();
  for (int depth = 1; depth < 1000; ++depth) deep = Value::list({deep, deep});
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "more than 1000 deep", [&] { Value::list({deep}); }));
}

TEST(CppValue, AGridKernelWritesNestedListsInPlace) {
  const Kernel halve = on_interp("(size => 'm') ($m) { $m->[$x][$y] /= 2 }");
  const Value row = Value::list({1, "4"});
  EXPECT_EQ(halve(Value::list({row, Value::list({0, 0})})).kind(), PERCUDA_VALUE_UNDEF);
  EXPECT_EQ(row.to_vector(), (std::vector{0.5, 2.0}));
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ALIAS, "in several places", [&] { halve(Value::list({row, row})); }));
}

TEST(CppValue, AGridKernelSeesTheSpellingOfText) {
  Ints lengths(1);
  on_interp("(size => 'out') ($words, $out) { $out->[$x] = length $words->[$x] }")(Value::list({"007"}),
                                                                                   lengths);
  EXPECT_EQ(lengths, Ints{3});
}

TEST(CppPlainKernel, ChangesAndReturnsItsArguments) {
  const Kernel note = on_interp(" ($log, $by, $word) { push @$log, 1; return ($log, length($word) / $by) }");
  const Value log = Value::list();
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARITHMETIC, "division", [&] { note(log, 0, Value("word")); }));
  EXPECT_FALSE(percuda_value_changed(&log.handle()));
  const Value returned = note(log, 8, Value("word"));
  EXPECT_TRUE(percuda_value_changed(&log.handle()));
  EXPECT_EQ(log.to_vector<int>(), Ints{1});
  EXPECT_EQ(identity(returned[0]), identity(log));
  EXPECT_EQ(returned[1].number(), 0.5);
}

TEST(CppPlainKernel, TakesRectanglesAndBorrowedMemory) {
  const Kernel append = on_interp(" ($to, $from) { push @$to, @$from; $from->[0] = 0; return }");
  const Value list = rectangle_of(std::vector{0.5});
  Ints from{1, 2};
  append(list, from);
  EXPECT_EQ(list.to_vector(), (std::vector{0.5, 1.0, 2.0}));
  EXPECT_EQ(from, (Ints{0, 2}));
  EXPECT_TRUE(fails_with(PERCUDA_ERROR_ARGUMENT, "read-only", [&] { append(list, std::as_const(from)); }));
  const Array<int> constant = Ints{1};
  EXPECT_THROW(append(list, constant), std::invalid_argument);
  const Kernel through_recursion = on_interp(
      " ($p, $n) { my $f; $f = sub ($w, $k) { $k ? $f->($w, $k - 1) : ($w->[0] = 0) }; $f->($p, $n) }");
  EXPECT_THROW(through_recursion(constant, 1), std::invalid_argument);
  EXPECT_EQ(constant.to_vector(), Ints{1});
}

TEST(CppPlainKernel, HasAContextAndASeed) {
  const Kernel roll = on_interp(" { my @rolls = (rand, rand, rand); return @rolls }");
  EXPECT_TRUE(percuda_kernel_is_plain(roll.handle()) && percuda_kernel_uses_rand(roll.handle()));
  EXPECT_EQ(roll.call({.context = PERCUDA_CONTEXT_SCALAR}).to_vector<int>(), Ints{3});
  EXPECT_EQ(roll.call({.seed = 1}).to_vector(), roll.call({.seed = 1}).to_vector());
  EXPECT_NE(roll.call({.seed = 1}).to_vector(), roll.call({.seed = 2}).to_vector());
}

TEST(CppPlainKernel, PrintsThroughTheCaller) {
  const Kernel talk = on_interp(" ($n) { print $n; print STDOUT 'b'; print STDERR 'c'; return }");
  std::array<std::string, 3> heard;
  talk.call({.print = [&](percuda_channel channel, std::string_view text) { heard.at(channel) += text; }}, 1);
  EXPECT_EQ(heard, (std::array<std::string, 3>{"1", "b", "c"}));
  const auto refuse = [](percuda_channel, std::string_view) { throw std::length_error("full"); };
  EXPECT_THROW(talk.call({.print = refuse}, 1), std::length_error);
}

TEST(CInterface, AnOlderCallAndReportStillServe) {
  const Kernel one = on_interp(" { 1 }");
  const percuda_call call{.struct_size = offsetof(percuda_call, context), .context = percuda_context{-1}};
  percuda_report report{.struct_size = offsetof(percuda_report, returned)};
  EXPECT_EQ(percuda_kernel_run(one.handle(), &call, &report, nullptr), PERCUDA_OK);
  EXPECT_EQ(report.returned, nullptr);
}

}  // namespace
}  // namespace percuda::tests
