#include "src/analysis/liveness.hpp"

#include <bit>

#include "src/ir/walk.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::ir {
namespace {

using Words = std::vector<std::uint64_t>;
constexpr std::size_t bits_of_word = 64;

std::uint64_t bit_of(VariableId variable) { return std::uint64_t{1} << index_of(variable) % bits_of_word; }

void add_live(Words& live, VariableId variable) {
  const std::size_t word = index_of(variable) / bits_of_word;
  if (word >= live.size()) live.resize(word + 1);
  live[word] |= bit_of(variable);
}

void drop_live(Words& live, VariableId variable) {
  if (const std::size_t word = index_of(variable) / bits_of_word; word < live.size())
    live[word] &= ~bit_of(variable);
  while (!live.empty() && live.back() == 0) live.pop_back();
}

void unite(Words& live, const Words& other) {
  if (other.size() > live.size()) live.resize(other.size());
  for (std::size_t word = 0; word < other.size(); ++word) live[word] |= other[word];
}

void add_reads(Words& live, const Expr& expr) {
  if (const auto* named = expr.as<Read>()) add_live(live, named->variable);
  for (const ExprPtr& operand : expr.operands) add_reads(live, *operand);
}

}  // namespace

Liveness::Liveness(const Block& body, const VariableSet& live) {
  Bits bits;
  for (const VariableId variable : live) add_live(bits, variable);
  enter(body, bits);
}

const VariableSet& Liveness::Point::as_set() const {
  if (set) return *set;
  VariableSet& made = set.emplace();
  for (std::size_t word = 0; word < live.size(); ++word) {
    for (std::uint64_t rest = live[word]; rest != 0; rest &= rest - 1)
      made.insert(made.end(), static_cast<VariableId>(word * bits_of_word + std::countr_zero(rest)));
  }
  return made;
}

// Each `enter` turns what is live after the code into what is live before it.
void Liveness::enter(const Block& block, Bits& live) {
  for (std::size_t at = block.size(); at-- > 0;) {
    after_[&block[at]].live = live;
    enter(block[at], live);
  }
  at_start_[&block].live = live;
}

// It starts from what the last visit found, so that nested loops settle together.
Liveness::Bits Liveness::live_at_head(const Block& body, const Bits& on_exit) {
  while (true) {
    Bits head = at_start_[&body].live;
    unite(head, on_exit);
    Bits live = head;
    enter(body, live);
    unite(live, on_exit);
    if (live == head) return head;
  }
}

void Liveness::enter(const Stmt& stmt, Bits& live) {
  match(
      stmt.node,
      [&](const If& branch) {
        Bits otherwise = live;
        enter(branch.then, live);
        enter(branch.otherwise, otherwise);
        unite(live, otherwise);
      },
      [&](const Loop& loop) { live = live_at_head(loop.body, {}); },
      [&](const For& loop) {
        add_reads(live, *loop.end);
        live = live_at_head(loop.body, live);
      },
      [&](const Parallel& nest) {
        Bits inside;
        enter(nest.body, inside);
        unite(live, inside);
      },
      [&](const Update& update) {
        add_reads(live, *update.value);
        enter(update.body, live);
      },
      [&](const Region& region) {
        after_region_[region.label] = live;
        enter(region.body, live);
      },
      [&](const Leave& leave) { live = after_region_[leave.label]; }, [](const auto&) {});
  for_each_variable_set(stmt, [&](VariableId set) { drop_live(live, set); });
  for_each_expr(stmt, [&](const ExprPtr& expr) {
    if (!stmt.as<Update>() || &expr != &stmt.as<Update>()->value) add_reads(live, *expr);
  });
}

}  // namespace percuda::ir
