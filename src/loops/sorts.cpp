#include "src/loops/sorts.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "src/core/fold.hpp"

namespace percuda::loops {
namespace {

using Statements = std::span<const Stmt>;

const core::Edit* edit_of(const Stmt& stmt, core::Edit::How how) {
  const auto* edit = stmt.as<core::Edit>();
  return edit && edit->how == how ? edit : nullptr;
}

// Lowering makes a new list, appends the array to it, and sorts that.
constexpr std::size_t steps_of_sort = 3;

bool starts_with_sort(Statements rest) {
  using enum core::Edit::How;
  if (rest.size() < steps_of_sort) return false;
  const auto* made = rest[0].as<core::Assign>();
  const core::Edit* filling = edit_of(rest[1], Append);
  const core::Edit* sorting =
      edit_of(rest[2], SortUp) ? edit_of(rest[2], SortUp) : edit_of(rest[2], SortDown);
  return made && filling && sorting && made->value->as<core::NewArray>() && made->value->operands.empty() &&
         variable_of(*filling->operands[0]) == made->variable &&
         variable_of(*sorting->operands[0]) == made->variable;
}

bool is_copy(const Stmt& stmt) {
  return stmt.as<core::Assign>() && stmt.as<core::Assign>()->value->as<core::Read>();
}

// `@$target = @$list`.
bool refills_from(const Stmt& stmt, VariableId list) {
  const auto* edit = stmt.as<core::Edit>();
  return edit && replaces_all(*edit) && edit->operands[0]->as<core::Read>() &&
         variable_of(*edit->operands[3]) == list;
}

class SortFinder {
 public:
  SortFinder(const Block& body, Names& names, std::size_t first_number, int least_length)
      : names_(names), first_number_(first_number), least_length_(least_length) {
    core::for_each_stmt(body, [&](const Stmt& stmt) {
      Variables read_here;
      core::for_each_node(stmt, [&](const Expr& node) {
        if (const std::optional<VariableId> variable = variable_of(node)) read_here.insert(*variable);
      });
      for (const VariableId variable : read_here) ++readers_[variable];
    });
  }

  // Goes backwards, so as to know what follows each statement.
  void visit(Block& block, bool is_in_loop) {
    for (std::size_t at = block.size(); at-- > 0;) {
      const bool repeats = is_in_loop || is_loop(block[at]);
      const std::vector<Block*> blocks = blocks_in(block[at]);
      std::for_each(blocks.rbegin(), blocks.rend(), [&](Block* inner) { visit(*inner, repeats); });
      later_writes_ += block[at].as<core::Store>() || block[at].as<core::Call>() ||
                       edit_of(block[at], core::Edit::How::Splice);
      if (starts_with_sort(Statements(block).subspan(at))) offer(block, at, is_in_loop);
    }
  }

  Block prologue;
  std::vector<Sorting> sortings;

 private:
  void offer(Block& block, std::size_t at, bool is_in_loop) {
    const Statements rest = Statements(block).subspan(at);
    const Span span = rest[2].span;
    const VariableId list = rest[0].as<core::Assign>()->variable;
    ExprPtr array = rest[1].as<core::Edit>()->operands[1];
    if (at > 0 && is_copy(block[at - 1]) && block[at - 1].as<core::Assign>()->variable == variable_of(*array))
      array = block[at - 1].as<core::Assign>()->value;
    const VariableId source = names_.declare();
    core::Offer made{first_number_ + sortings.size(), names_.declare()};
    sortings.push_back({edit_of(rest[2], core::Edit::How::SortDown) != nullptr});
    const ExprPtr held = core::make(array->span, core::Read{source});
    made.condition =
        apply(Operator::GreaterEqual, {core::make(array->span, Form::Length, {held}), read(made.threshold)});
    made.operands = {source, list};
    made.body = {{rest[1].span, core::Edit{core::Edit::How::Append, {read(list), held}}}, rest[2]};
    Block before{rest[0], assign(source, array, span)};

    auto end = rest.begin() + steps_of_sort;
    const auto next = std::find_if_not(end, rest.end(), is_copy);
    if (next != rest.end() && refills_from(*next, list) && readers_[list] == steps_of_sort) {
      before.insert(before.end(), end, next);
      core::Edit last = *next->as<core::Edit>();
      // A typed array may have a wrong length for a while, but only as a list.
      if (is_same_array(array, last.operands[0], before) || (!is_in_loop && later_writes_ == 1))
        last.how = core::Edit::How::Refill;
      made.operands[sort_target] = *variable_of(*last.operands[0]);
      made.body.insert(made.body.begin(), rest[0]);
      made.body.push_back({next->span, std::move(last)});
      before.erase(before.begin());
      end = next + 1;
    }
    // A list cannot hold all that a typed array can, so even a short one is sorted where it is.
    const bool may_refill = edit_of(made.body.back(), core::Edit::How::Refill) != nullptr;
    prologue.push_back(assign(made.threshold, integer(may_refill ? 1 : least_length_), span));
    before.push_back({span, std::move(made)});
    const auto first = block.begin() + static_cast<std::ptrdiff_t>(at);
    block.insert(block.erase(first, first + (end - rest.begin())), before.begin(), before.end());
  }

  static bool is_same_array(const ExprPtr& source, const ExprPtr& target, const Block& copies) {
    return core::same(*source, *target) || std::ranges::any_of(copies, [&](const Stmt& stmt) {
             const core::Assign& copy = *stmt.as<core::Assign>();
             return copy.variable == variable_of(*target) && core::same(*copy.value, *source);
           });
  }

  Names& names_;
  std::size_t first_number_;
  int least_length_;
  std::map<VariableId, std::size_t> readers_;  // How many statements read each variable.
  int later_writes_ = 0;                       // Statements from here on that may lengthen an array.
};

}  // namespace

std::vector<Sorting> offer_sorts(Block& body, Names& names, std::size_t first_number, int least_length) {
  SortFinder finder(body, names, first_number, least_length);
  finder.visit(body, false);
  body.insert(body.begin(), finder.prologue.begin(), finder.prologue.end());
  return std::move(finder.sortings);
}

}  // namespace percuda::loops
