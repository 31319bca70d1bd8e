#include "runtime/heap/heap.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "runtime/interp/interpret.hpp"
#include "src/ir/walk.hpp"
#include "tests/compiler/trial.hpp"

namespace percuda::tests {
namespace {

class HeapTest : public testing::Test {
 protected:
  pc::List* integers(const std::vector<pc::i64>& items) {
    pc::List* const list = heap.make(heap, pc::Holds::Integers, false, std::ssize(items));
    for (pc::i64 at = 0; at < list->length; ++at) list->at<pc::i64>(at) = items[at];
    return list;
  }

  core::Kernel kernel;
  runtime::TextPool pool{kernel, core::TextUse::None};
  runtime::Heap heap{pool};
};

TEST_F(HeapTest, SplicesAsAVectorDoes) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must repeat.
  const auto up_to = [&](pc::i64 most) { return std::uniform_int_distribution<pc::i64>(0, most)(random); };
  const pc::Held<pc::List*> list = integers({});
  std::vector<pc::i64> model;
  for (pc::i64 step = 0; step < 2000; ++step) {
    const pc::i64 offset = step % 3 == 0 ? 0 : up_to(std::ssize(model));
    const pc::i64 count = up_to(std::min<pc::i64>(std::ssize(model) - offset, 6));
    const std::vector<pc::i64> added(up_to(7), step);
    const pc::Held<pc::List*> inserted = integers(added);
    ASSERT_TRUE(pc::splice(list.get(), offset, count, inserted.get(), 0, 0));
    model.insert(model.erase(model.begin() + offset, model.begin() + offset + count), added.begin(),
                 added.end());
    ASSERT_THAT(model, testing::ElementsAreArray(&list.get()->at<pc::i64>(0), list.get()->length)) << step;
  }
}

TEST_F(HeapTest, AQueueStaysInTheMemoryThatItHas) {
  const pc::Held<pc::List*> queue = integers(std::vector<pc::i64>(100));
  for (pc::i64 step = 0; step < 100'000; ++step) {
    ASSERT_TRUE(pc::reserve(queue.get(), pc::length(queue.get()) + 1));
    pc::add(queue.get(), step);
    pc::shift(queue.get(), step);
  }
  EXPECT_EQ(pc::integer_at(queue.get(), 0), 99'900);
  EXPECT_LT(heap.bytes_held(), 8192U);
}

TEST_F(HeapTest, RefusesALengthThatNoMachineHolds) {
  const pc::Held<pc::List*> list = integers({1, 2});
  EXPECT_FALSE(pc::repeat(list.get(), INT64_MAX));
  const Diagnostic problem = heap.problem_at({}).value_or(Diagnostic{});
  EXPECT_EQ(problem.code, Code::Memory);
  EXPECT_THAT(problem.message,
              testing::HasSubstr("out of memory for an array of 1.84467440737096e+19 elements"));
}

// What the heap of a plain kernel holds when that has ended, as typed and as optimised.
std::vector<std::size_t> bytes_left_by(std::string_view body) {
  const Program program("k.pl", kernel_file("", "", body), "", {});
  std::vector<std::size_t> bytes;
  for (const bool is_optimised : {false, true}) {
    runtime::Binding binding(program, {}, {});
    ir::Kernel tree = binding.specialise();
    if (is_optimised) {
      const ir::Plan plan = ir::make_plan(tree);
      tree = ir::make_variant(plan, std::vector<bool>(plan.preconditions.margins.size()));
    }
    const runtime::Call call = binding.call_for(tree);
    interp::interpret(tree, call, {nullptr, std::nullopt});
    bytes.push_back(call.heap->bytes_held());
  }
  return bytes;
}

TEST(Lists, AreFreedWithTheirLastReference) {
  constexpr std::size_t row_bytes = 1000 * sizeof(pc::i64);
  const auto few_rows = testing::Each(testing::Lt(10 * row_bytes));
  EXPECT_THAT(bytes_left_by("for (1 .. 100) { my @row = (0) x 1000 } 1"), few_rows);
  EXPECT_THAT(bytes_left_by("my @rows; $rows[$_ % 2] = [(0) x 1000] for 1 .. 100; 1"), few_rows);
  EXPECT_THAT(bytes_left_by("my @q; for (1 .. 100) { push @q, {row => [(0) x 1000]}; shift @q } 1"),
              few_rows);
  EXPECT_THAT(bytes_left_by("my $f; $f = sub ($n) { my @row = (0) x 1000; $n ? $f->($n - 1) : \\@row }; "
                            "$f->(2) for 1 .. 50; 1"),
              few_rows);
  EXPECT_THAT(bytes_left_by("my @rows; push @rows, [(0) x 1000] for 1 .. 100; 1"),
              testing::Each(testing::Gt(100 * row_bytes)));
}

bool row_is_counted(std::string_view loop_body) {
  const std::string body =
      "my @m = map { [$_] } 0 .. $n; my $sum = 0; for my $i (0 .. $n) { my $row = $m[$i]; " +
      std::string(loop_body) + " } $sum";
  const ir::Kernel kernel = Trial(kernel_file("", "$n", body), "n=20").optimised();
  return std::ranges::any_of(
      kernel.variables, [](const ir::Variable& variable) { return variable.name == "row" && variable.owns; });
}

TEST(BorrowLists, CountsAReferenceOnlyIfItsListCouldBeFreed) {
  EXPECT_FALSE(row_is_counted("$sum += $row->[0];"));
  EXPECT_TRUE(row_is_counted("$m[$i] = undef; $sum += $row->[0];"));
}

int counted_loops_in(std::string_view body) {
  const std::string whole = "my @v = (0.5) x $n; my $sum = 0; " + std::string(body) + " $sum";
  const ir::Kernel kernel = Trial(kernel_file("", "$n", whole), "n=20").optimised();
  int count = 0;
  ir::for_each_stmt(kernel.body, [&](const ir::Stmt& stmt) { count += stmt.as<ir::For>() ? 1 : 0; });
  return count;
}

TEST(GuardInnerLoops, GivesATwinOnlyToALoopThatShortensNoList) {
  const int others = counted_loops_in("");
  EXPECT_EQ(counted_loops_in("$sum += $v[$_] for 1 .. $n;"), others + 2);
  EXPECT_EQ(counted_loops_in("for (1 .. $n) { $sum += $v[$_]; pop @v }"), others + 1);
}

}  // namespace
}  // namespace percuda::tests
