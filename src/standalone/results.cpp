#include "src/standalone/results.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "src/ir/make.hpp"
#include "src/ir/walk.hpp"
#include "src/parallel/shorthand.hpp"
#include "src/standalone/refusals.hpp"

namespace percuda::standalone {
namespace {

// Follows the paths through the serial code, with the numbers of values that each may have returned.
class ResultFinder {
 public:
  explicit ResultFinder(const ir::Kernel& host) : host_(host) {}

  // Nothing if a loop adds to the values.
  std::optional<std::vector<Result>> find() && {
    const Counts at_end = follow(host_.body, {0});
    if (is_unbounded_) return std::nullopt;
    // A last value that is always undef tells a caller nothing.
    while (!places_.empty() && !places_.back().kind) places_.pop_back();
    std::vector<Result> results;
    for (const Sorts& sorts : places_) {
      const Storage number = sorts.fractions      ? Storage::F64
                             : sorts.has_unsigned ? Storage::U64
                                                  : Storage::I64;
      const bool may_be_missing = !at_end.empty() && *at_end.begin() <= results.size();
      results.push_back({sorts.kind.value_or(Result::Kind::Number), sorts.elements.value_or(number),
                         sorts.undef || may_be_missing});
    }
    return results;
  }

 private:
  using Counts = std::set<std::size_t>;

  struct Sorts {
    std::optional<Result::Kind> kind;
    std::optional<Storage> elements;
    bool fractions = false;
    bool has_unsigned = false;
    bool undef = false;
  };

  Counts follow(const ir::Block& block, Counts counts) {
    for (const ir::Stmt& stmt : block) counts = follow(stmt, std::move(counts));
    return counts;
  }

  Counts follow(const ir::Stmt& stmt, Counts counts) {
    if (const ir::Perform* pass = parallel::routine_in(stmt, ir::Routine::Pass);
        pass && pass->operands.size() == 1) {
      Counts after;
      for (const std::size_t count : counts) {
        places_.resize(std::max(places_.size(), count + 1));
        std::set<ir::VariableId> seen;
        note(*pass->operands[0], places_[count], stmt.span, seen);
        after.insert(count + 1);
      }
      return after;
    }
    if (const auto* branch = stmt.as<ir::If>()) {
      Counts after = follow(branch->then, counts);
      after.merge(follow(branch->otherwise, counts));
      return after;
    }
    if (const auto* region = stmt.as<ir::Region>()) {
      Counts after = follow(region->body, counts);
      after.merge(std::exchange(leaving_[region->label], {}));
      return after;
    }
    if (const auto* jump = stmt.as<ir::Leave>()) return leaving_[jump->label].merge(counts), Counts{};
    ir::for_each_block(stmt, [&](const ir::Block& body) {
      is_unbounded_ |= !std::ranges::includes(counts, follow(body, counts));
    });
    const auto* check = stmt.as<ir::Check>();
    const bool ends = stmt.as<ir::Loop>() || (check && ir::constant_truth(*check->condition) == false);
    return ends ? Counts{} : counts;
  }

  void note(const ir::Expr& value, Sorts& sorts, Span span, std::set<ir::VariableId>& seen) const {
    using enum ir::Intrinsic;
    if (value.is(ir::Op::Select)) {
      note(*value.operands[1], sorts, span, seen);
      return note(*value.operands[2], sorts, span, seen);
    }
    if (const auto* named = value.as<ir::Read>()) {
      if (!seen.insert(named->variable).second) return;
      return ir::for_each_stmt(host_.body, [&](const ir::Stmt& stmt) {
        const auto* assign = stmt.as<ir::Assign>();
        if (assign && assign->variable == named->variable) note(*assign->value, sorts, span, seen);
      });
    }
    if (value.is(BoxUndef) || value.is(BoxMissing)) return void(sorts.undef = true);
    const auto kind = value.is(BoxList)    ? Result::Kind::List
                      : value.is(BoxArray) ? Result::Kind::Argument
                                           : Result::Kind::Number;
    const auto elements =
        value.is(BoxArray) ? std::optional(value.operands[0]->array_type().storage) : std::nullopt;
    if (sorts.kind && (sorts.kind != kind || sorts.elements != elements))
      refuse(span, "a result that may be an array or a number, or arrays of two types",
             "return one sort of value");
    sorts.kind = kind;
    sorts.elements = elements;
    if (kind == Result::Kind::Number) note_number(value, sorts);
  }

  // The only string of a kernel without strings is perl's false.
  static void note_number(const ir::Expr& value, Sorts& sorts) {
    using enum ir::Intrinsic;
    sorts.fractions |= !value.is(BoxInteger) && !value.is(BoxText);
    sorts.undef |= !value.is(BoxInteger) && !value.is(BoxText) && !value.is(BoxFraction);
    sorts.has_unsigned |= value.is(BoxInteger) &&
                          ir::without_exact_conversions(value.operands[0])->primitive() == ir::Primitive::U64;
  }

  const ir::Kernel& host_;
  bool is_unbounded_ = false;
  std::vector<Sorts> places_;
  std::map<ir::LabelId, Counts> leaving_;
};

// False if the code does more with the list than to add single values.
bool pass_each_value(ir::Kernel& host, ir::VariableId returned) {
  std::set<ir::VariableId> names{returned};
  const auto is_returned = [&](const ir::ExprPtr& list) {
    return list->as<ir::Read>() && names.contains(list->as<ir::Read>()->variable);
  };
  bool is_used = false;
  ir::rewrite_statements(host.body, [&](ir::Stmt stmt, ir::Block& block) {
    if (const auto* copy = stmt.as<ir::Assign>(); copy && is_returned(copy->value))
      return void(names.insert(copy->variable));
    const auto* routine = stmt.as<ir::Perform>();
    if (routine && !routine->operands.empty() && is_returned(routine->operands[0])) {
      if (routine->routine == ir::Routine::Reserve) return;
      if (routine->routine == ir::Routine::Add)
        stmt.node = ir::Perform{ir::Routine::Pass, {parallel::boxed(routine->operands[1])}};
    }
    ir::for_each_node(stmt, [&](const ir::ExprPtr& expr) { is_used |= is_returned(expr); });
    block.push_back(std::move(stmt));
  });
  return !is_used;
}

// The code makes the list, in the place of its caller.
void pass_whole_list(ir::Kernel& host, ir::VariableId returned) {
  host[returned].owns = true;
  const ir::ExprPtr holds = parallel::word(ir::index_of(ir::ListClass::Holds::Boxed));
  host.body.insert(host.body.begin(), {host.span, ir::Perform{ir::Routine::NewList,
                                                              {holds, ir::boolean(false), parallel::word(0)},
                                                              returned}});
  host.body.push_back({{}, ir::Perform{ir::Routine::Pass, {parallel::boxed(ir::read(host, returned))}}});
}

}  // namespace

std::vector<Result> take_results(ir::Kernel& host) {
  const auto input = std::ranges::find(host.inputs, ir::Input::From::Returned, &ir::Input::from);
  if (input == host.inputs.end()) return {};
  const ir::VariableId returned = input->variable;
  host.inputs.erase(input);
  ir::Kernel passing = host;
  if (auto results = pass_each_value(passing, returned) ? ResultFinder(passing).find() : std::nullopt) {
    host = std::move(passing);
    return std::move(*results);
  }
  pass_whole_list(host, returned);
  return {{Result::Kind::List, Storage::F64, false}};
}

}  // namespace percuda::standalone
