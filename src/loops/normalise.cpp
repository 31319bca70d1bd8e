#include <fmt/core.h>

#include <algorithm>

#include "src/core/fold.hpp"
#include "src/loops/accumulation.hpp"
#include "src/loops/draft.hpp"

namespace percuda::loops {
namespace {

// The trip that leaves the loop is run by the serial loop, so what it does on its way out does not matter
// here.
void mark_exits(Block& block, const std::set<LabelId>& exits) {
  const auto* leave = block.empty() ? nullptr : block.back().as<core::Leave>();
  if (leave && exits.contains(leave->label))
    block = {{block.back().span, core::Die{{""}, {}, Code::Interrupted}}};
  for (Stmt& stmt : block) {
    for (Block* inner : blocks_in(stmt)) mark_exits(*inner, exits);
  }
}

void find_exits(Draft& draft) {
  Block& trip = draft.loop.trip;
  const std::set<LabelId> exits = labels_left_by(trip);
  if (exits.empty()) return;
  mark_exits(trip, exits);
  if (!labels_left_by(trip).empty() || is_exit(trip.front())) throw StaysSerial{"it ends on its first trip"};
  draft.plan.search = {draft.names.declare("@exit"), draft.names.declare("$from")};
  draft.traits.emplace_back("it searches for the first trip that leaves it");
}

// `$x = $c ? $v : $x` assigns only sometimes.
void choices_as_branches(Block& trip) {
  rewrite_statements(trip, [](Stmt stmt, Block& out) {
    const auto* assigned = stmt.as<core::Assign>();
    const bool chooses = assigned && assigned->value->is(Form::Choice);
    for (std::size_t kept = 1; chooses && kept <= 2; ++kept) {
      const std::vector<ExprPtr>& parts = assigned->value->operands;
      if (variable_of(*parts[kept]) != assigned->variable) continue;
      core::If branch{parts[0]};
      Block& arm = kept == 2 ? branch.then : branch.otherwise;
      arm.push_back(assign(assigned->variable, parts[3 - kept], stmt.span));
      return out.push_back({stmt.span, std::move(branch)});
    }
    out.push_back(std::move(stmt));
  });
}

// An offer is declined where a variable that it subscripts is undef, so no cell has to give it an array.
void drop_vivifications(Block& trip) {
  Block without = trip;
  Variables vivified;
  rewrite_statements(without, [&](Stmt stmt, Block& out) {
    const auto* branch = stmt.as<core::If>();
    const bool is_bare = branch && branch->then.empty() && branch->otherwise.size() == 1;
    const auto* made = is_bare ? branch->otherwise[0].as<core::Assign>() : nullptr;
    // Lowering gives the test and the array the span of the variable, which no code of the user's has.
    if (made && made->value->as<core::NewArray>() && branch->condition->is(Operator::Defined) &&
        made->value->span == branch->condition->span) {
      vivified.insert(made->variable);
    } else {
      out.push_back(std::move(stmt));
    }
  });
  const Variables assigned = assigned_in(without);
  if (std::ranges::none_of(vivified, [&](VariableId one) { return assigned.contains(one); }))
    trip = std::move(without);
}

// A value that comes from the trip before counts as another assignment.
std::map<VariableId, int> count_assignments(const Draft& draft) {
  const Block& trip = draft.loop.trip;
  std::map<VariableId, int> assignments{{draft.loop.counter, 1}};
  core::for_each_stmt(trip, [&](const Stmt& stmt) {
    for (const VariableId variable : core::variables_set_by(stmt)) ++assignments[variable];
  });
  for (const VariableId variable : flow_of(trip).exposed) assignments[variable] *= 2;
  return assignments;
}

std::map<VariableId, VariableId> find_originals(const Draft& draft) {
  std::map<VariableId, int> assignments = count_assignments(draft);
  std::map<VariableId, VariableId> originals;
  const std::function<void(const Block&)> visit = [&](const Block& block) {
    Variables made;
    for (const Stmt& stmt : block) {
      for (const Block* inner : core::blocks_of(stmt)) visit(*inner);
      const auto* copy = stmt.as<core::Assign>();
      if (!copy || assignments[copy->variable] != 1) continue;
      if (copy->value->as<core::NewArray>()) made.insert(copy->variable);
      std::optional<VariableId> source = variable_of(*copy->value);
      if (draft.live.contains(copy->variable)) continue;
      if (source && originals.contains(*source)) source = originals.at(*source);
      if (source && (assignments[*source] == 0 || made.contains(*source)))
        originals[copy->variable] = *source;
    }
  };
  visit(draft.loop.trip);
  return originals;
}

// Gives one name to a variable that does not change, and to an array that the trip makes.
void propagate_copies(Draft& draft) {
  Block& trip = draft.loop.trip;
  const std::map<VariableId, VariableId> originals = find_originals(draft);
  rewrite_statements(trip, [&](Stmt stmt, Block& out) {
    const auto* copy = stmt.as<core::Assign>();
    if (!copy || !originals.contains(copy->variable)) out.push_back(std::move(stmt));
  });
  rename(trip, originals);
}

// The host looks up each `$options->{gain}`, in a way that cannot fail.
void hoist_entries(Draft& draft) {
  const Variables assigned = assigned_in(draft.loop.trip);
  std::vector<std::pair<ExprPtr, VariableId>> hoisted;
  replace_expressions(draft.loop.trip, [&](const ExprPtr& node) -> ExprPtr {
    if (node->is(Form::Exists)) return node;
    const ExprPtr& entry = node->is(Form::ArrayIn) ? node->operands[0] : node;
    if (!entry->is(Form::Entry) || !entry->operands[0]->as<core::Read>() || mentions(*entry, assigned) ||
        !entry->operands[1]->as<core::Literal>()) {
      return nullptr;
    }
    auto known =
        std::ranges::find_if(hoisted, [&](const auto& one) { return core::same(*one.first, *entry); });
    if (known == hoisted.end()) {
      known = hoisted.emplace(known, entry, draft.names.declare(quoted(entry->span, "$entry")));
      const ExprPtr kind = core::make(entry->span, core::TextOp::Reference, {entry->operands[0]});
      // "HASH" may not be among the kernel's literals.
      const ExprPtr is_there =
          apply(Operator::Equal, {core::make(entry->span, core::TextOp::Length, {kind}), integer(4)});
      const ExprPtr undef = core::make(entry->span, core::Constant{});
      draft.plan.preamble.push_back(assign(
          known->second, core::make(entry->span, Form::Choice, {is_there, entry, undef}), entry->span));
    }
    return core::make(node->span, core::Read{known->second});
  });
}

// The test in a guard against changing what `grep` or the like has listed, if the statement is one.
const Expr* alias_test_in(const Stmt& stmt) {
  const Expr* test = stmt.as<core::If>() ? stmt.as<core::If>()->condition.get() : nullptr;
  return test && test->is(Form::MayBeSame) ? test : nullptr;
}

// What the cell tests in a guard's place. A grid can tell only whole arrays apart, and only those that it
// uses.
ExprPtr coarse_alias_test(Draft& draft, const Expr& test, const Variables& used, const Variables& made) {
  const Variables assigned = assigned_in(draft.loop.trip);
  const std::optional<VariableId> listed = variable_of(*test.operands[0]);
  const std::optional<Path> changed = path_of(*test.operands[1]);
  if (listed && changed) {
    const bool is_whole = changed->subscripts.empty();
    if (is_whole && made.contains(changed->root) && made.contains(*listed))
      return integer(listed == changed->root);
    if (is_whole && made.contains(changed->root) && !assigned.contains(*listed)) return integer(0);
    ExprPtr is_same = core::make(test.span, Form::MayBeSame, {read(*listed), read(changed->root)});
    if (is_whole && !assigned.contains(*listed) && !assigned.contains(changed->root)) {
      const VariableId flag = draft.names.declare();
      draft.plan.preamble.push_back(assign(flag, is_same, test.span));
      return read(flag);
    }
    if (used.contains(*listed) || assigned.contains(*listed)) return is_same;
  }
  throw StaysSerial{"it may change an array that `grep`, `sort` or the like has listed"};
}

void simplify_alias_tests(Draft& draft) {
  Block trip = draft.loop.trip;
  rewrite_statements(trip, [](Stmt stmt, Block& out) {
    if (!alias_test_in(stmt)) out.push_back(std::move(stmt));
  });
  const Variables used = read_in(trip);
  Variables made;
  std::map<VariableId, int> assignments = count_assignments(draft);
  core::for_each_stmt(trip, [&](const Stmt& stmt) {
    const auto* making = stmt.as<core::Assign>();
    if (making && making->value->as<core::NewArray>() && assignments[making->variable] == 1)
      made.insert(making->variable);
  });
  trip = draft.loop.trip;
  rewrite_statements(trip, [&](Stmt stmt, Block& out) {
    const Expr* test = alias_test_in(stmt);
    if (!test) return out.push_back(std::move(stmt));
    const ExprPtr may_meet = coarse_alias_test(draft, *test, used, made);
    if (!is_integer(*may_meet, 0)) out.push_back(when(may_meet, {give_up(stmt.span)}, stmt.span));
  });
  draft.loop.trip = std::move(trip);
}

// Only the serial loop can add a key.
void require_entries(Block& trip) {
  rewrite_statements(trip, [](Stmt stmt, Block& out) {
    const auto* creation = stmt.as<core::Assign>();
    if (!creation || !creation->value->is(Form::Create) || !creation->value->operands[0]->is(Form::Entry))
      return out.push_back(std::move(stmt));
    out.push_back(
        {stmt.span, core::If{apply(Operator::Defined, creation->value->operands), {}, {give_up(stmt.span)}}});
  });
}

void refuse_effects(const Draft& draft) {
  core::for_each_stmt(draft.loop.trip, [&](const Stmt& stmt) {
    if (stmt.as<core::Print>()) throw StaysSerial{"it prints"};
    if (const auto* call = stmt.as<core::Call>()) {
      throw StaysSerial{
          fmt::format("it calls {}, which calls itself", draft.names.kernel().subs[call->sub].name)};
    }
    const auto* store = stmt.as<core::Store>();
    if (store && store->element->is(Form::Entry)) {
      throw StaysSerial{
          fmt::format("it writes {}, and hashes stay on the host", quoted(store->element->span, "a hash"))};
    }
  });
}

void refuse_hashes(const Block& trip) {
  core::for_each_stmt(trip, [](const Stmt& stmt) {
    core::for_each_node(stmt, [](const Expr& node) {
      const auto* made = node.as<core::NewArray>();
      if (node.is(Form::Exists) && node.operands[0]->is(Form::Element))
        throw StaysSerial{"it asks whether an element exists"};
      if (node.is(Form::Entry) || node.is(Form::Exists) || (made && made->is_hash)) {
        throw StaysSerial{
            fmt::format("it uses {}, and hashes stay on the host", quoted(node.span, "a hash"))};
      }
    });
  });
}

// How far a subscript is from the counter, if that is a constant.
std::optional<Int128> offset_from(VariableId counter, const ExprPtr& subscript) {
  if (!subscript) return std::nullopt;
  if (variable_of(*subscript) == counter) return 0;
  if (!subscript->is(Operator::Add) && !subscript->is(Operator::Subtract)) return std::nullopt;
  const std::optional<Int128> base = offset_from(counter, subscript->operands[0]);
  const std::optional<std::int64_t> amount = as_whole(core::constant_number(*subscript->operands[1]));
  if (!base || !amount) return std::nullopt;
  return subscript->is(Operator::Add) ? *base + *amount : *base - *amount;
}

// `$sums[$i] = $sums[$i - 1] + $v` keeps a running total in the element before. A scalar takes its place.
void carry_in_scalar(Draft& draft, std::size_t at) {
  Block& trip = draft.loop.trip;
  const Stmt stmt = trip[at];
  const core::Store& store = *stmt.as<core::Store>();
  const ExprPtr& array = store.element->operands[0];
  const Invariants by_counter(trip, {});
  const auto offset_of = [&](const Expr& place) {
    return offset_from(draft.loop.counter, by_counter.before_loop(place.operands[1]));
  };
  const std::optional<Int128> own = offset_of(*store.element);
  const std::optional<std::int64_t> step = as_whole(core::constant_number(*draft.loop.range.step));
  if (!own || !step || !array->as<core::Read>() || mentions(*array, assigned_in(trip))) return;

  const VariableId total = draft.names.declare(draft.names.of(*variable_of(*array)));
  const ExprPtr value = replaced(store.value, [&](const ExprPtr& node) {
    const bool is_before =
        node->is(Form::Element) && core::same(*node->operands[0], *array) && offset_of(*node) == *own - *step;
    return is_before ? read(total) : nullptr;
  });
  const Stmt adding = assign(total, value, stmt.span);
  const std::optional<Accumulation> site = as_accumulation(adding, total);
  if (!site || site->combiner != Combiner::Sum || site->use_integer) return;

  // The counter of a C-style loop has its first value no longer.
  const VariableId first = draft.names.declare();
  draft.opening.insert(draft.opening.begin(), assign(first, draft.loop.range.first, stmt.span));
  const ExprPtr start =
      core::make(store.value->span, Form::Element, {array, plus(read(first), integer(*own - *step))});
  const Stmt starting = assign(total, apply(Operator::Add, {read(total), start}), stmt.span);
  trip[at] = {stmt.span, core::Store{store.element, read(total)}};
  trip.insert(
      trip.begin() + static_cast<std::ptrdiff_t>(at),
      {when(apply(Operator::Equal, {draft.trip_number(), integer(0)}), {starting}, stmt.span), adding});
  draft.plan.from_zero.insert(total);
}

void find_array_scan(Draft& draft) {
  const Block& trip = draft.loop.trip;
  int stores = 0;
  core::for_each_stmt(trip, [&](const Stmt& stmt) { stores += stmt.as<core::Store>() != nullptr; });
  const auto store = std::ranges::find_if(trip, [](const Stmt& stmt) { return stmt.as<core::Store>(); });
  if (stores == 1 && store != trip.end()) carry_in_scalar(draft, store - trip.begin());
}

}  // namespace

bool is_exit(const Stmt& stmt) {
  return stmt.as<core::Die>() && stmt.as<core::Die>()->code == Code::Interrupted;
}

void normalise(Draft& draft) {
  Block& trip = draft.loop.trip;
  find_exits(draft);
  refuse_effects(draft);
  rewrite_statements(trip, [](Stmt stmt, Block& out) {
    if (!stmt.as<core::Edit>() || stmt.as<core::Edit>()->how != core::Edit::How::Reserve)
      out.push_back(std::move(stmt));
  });
  choices_as_branches(trip);
  drop_vivifications(trip);
  propagate_copies(draft);
  require_entries(trip);
  hoist_entries(draft);
  simplify_alias_tests(draft);
  refuse_hashes(trip);
  find_array_scan(draft);
}

}  // namespace percuda::loops
