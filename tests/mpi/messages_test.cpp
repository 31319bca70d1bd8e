#include <gmock/gmock.h>

#include "runtime/mpi/archive.hpp"
#include "runtime/mpi/ledger.hpp"
#include "src/driver/rank_costs.hpp"
#include "src/ir/make.hpp"

namespace percuda::mpi {
namespace {

TEST(Archive, KeepsSharedNodesSharedAndSpansReadable) {
  const Source source("far.pl", "my $x;\nsqrt $x", 10);
  const ir::ExprPtr leaf = ir::integer(ir::Primitive::I64, -7);
  const ir::Expr root{
      {&source, 7, 11}, ir::Primitive::F64, ir::CallBuiltin{&builtins().back()}, {leaf, leaf}};

  Decoder decoder;
  const auto copy = decoder.decode<ir::Expr>(Encoder::encode(root));
  EXPECT_EQ(copy.span.text(), "sqrt");
  EXPECT_EQ(copy.span.line(), 11);
  EXPECT_EQ(copy.as<ir::CallBuiltin>()->builtin, &builtins().back());
  EXPECT_EQ(copy.operands.at(0), copy.operands.at(1));
  EXPECT_EQ(copy.operands[0]->as<ir::Constant>()->value, Number::integer(-7));
}

constexpr std::int64_t array_bytes = 2 << 20;

// Of arrays that start with these bytes, and are only read.
Order order_entered(Ledger& ledger, std::initializer_list<int> first_bytes) {
  Order order;
  for (const int first : first_bytes) {
    runtime::Array array(Storage::U8, {array_bytes});
    array.on_host(runtime::Access::Write)[0] = static_cast<std::byte>(first);
    order.parcels.emplace_back(ledger.parcel_for(array, false));
  }
  ledger.enter(order);
  return order;
}

TEST(Ledger, SendsEachContentOnceAndZerosNever) {
  Ledger ledger;
  const Order first = order_entered(ledger, {1, 1, 0});
  EXPECT_TRUE(first.parcels[0]->follows);
  EXPECT_FALSE(first.parcels[1]->follows);
  EXPECT_TRUE(first.parcels[2]->is_all_zeros());
  const Order second = order_entered(ledger, {1, 2});
  EXPECT_FALSE(second.parcels[0]->follows);
  EXPECT_TRUE(second.parcels[1]->follows);
}

TEST(Ledger, ForgetsWhatWasUsedLeastRecently) {
  Ledger ledger(array_bytes);
  const Order first = order_entered(ledger, {1, 2});
  EXPECT_THAT(order_entered(ledger, {1}).to_forget, testing::IsEmpty());
  EXPECT_THAT(order_entered(ledger, {3}).to_forget, testing::ElementsAre(*first.parcels[1]->digest));
  const Order last = order_entered(ledger, {1, 2});
  EXPECT_FALSE(last.parcels[0]->follows);
  EXPECT_TRUE(last.parcels[1]->follows);
}

TEST(RankCosts, ShareLongWorkAndNotMereTraffic) {
  EXPECT_GT(cost::saving_by_ranks(10, 1e6, 64, {.stored = 8e6}), 9);
  EXPECT_LT(cost::saving_by_ranks(0.1, 1e8, 64, {.read = 8e8, .stored = 8e8}), 0);
  EXPECT_LT(cost::saving_by_ranks(1e-3, 1e3, 2, {}), 0);
}

}  // namespace
}  // namespace percuda::mpi
