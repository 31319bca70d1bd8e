#include "src/loops/dependence.hpp"

#include <algorithm>
#include <ranges>

namespace percuda::loops {
namespace {

// Below this, a subscript is the same in doubles as in integers, and no product here overflows.
constexpr Int128 largest = Int128{1} << 50;
// Of a loop whose end depends on the data.
constexpr double usual_trips = 16;

Int128 size_of(Int128 value) { return value < 0 ? -value : value; }
Int128 common_divisor(Int128 one, Int128 other) {
  return other == 0 ? size_of(one) : common_divisor(other, one % other);
}
Int128 divide_down(Int128 top, Int128 bottom) { return top / bottom - (top % bottom < 0 ? 1 : 0); }

void add_term(Interval& sum, Int128 factor, Interval term) {
  sum.least += factor * (factor < 0 ? term.greatest : term.least);
  sum.greatest += factor * (factor < 0 ? term.least : term.greatest);
}

// Whether stride * k is in the interval for some k other than zero, of a size below `trips`.
bool holds_multiple(Interval gap, Int128 stride, Int128 trips) {
  const Int128 least = std::max(-divide_down(-gap.least, stride), 1 - trips);
  const Int128 greatest = std::min(divide_down(gap.greatest, stride), trips - 1);
  return least <= greatest && (least != 0 || greatest != 0);
}

}  // namespace

Geometry::Geometry(const Footprint& footprint, Values& values)
    : footprint_(footprint), values_(values), trips_(footprint.levels.size()) {
  for (std::size_t level = 0; level < trips_.size(); ++level) measure(level);
}

void Geometry::measure(std::size_t level) {
  const std::optional<Range>& range = footprint_.levels[level].range;
  if (!range || varies(*range->step)) return;
  if (!varies(*range->first) && !varies(*range->limit)) {
    if (const auto trips = count_trips(*range, values_); trips && *trips < largest) trips_[level] = *trips;
    return;
  }
  const std::optional<std::int64_t> step = as_whole(evaluate(*range->step, values_));
  const auto distance = reach_of(apply(Operator::Subtract, {range->limit, range->first}));
  const auto first = reach_of(range->first);
  const auto limit = reach_of(range->limit);
  const bool goes_up = range->test == Operator::Less || range->test == Operator::LessEqual;
  if (!step || !distance || !first || !limit || (goes_up ? *step <= 0 : *step >= 0)) return;

  const int gap = range->test == Operator::Less || range->test == Operator::Greater ? 1 : 0;
  const Int128 farthest = (goes_up ? distance->greatest : -distance->least) - gap;
  trips_[level] = farthest < 0 ? 0 : farthest / size_of(*step) + 1;
  Affine counter = affine(range->first).value();
  counter.factors[level] = *step;
  caps_[level] = {counter, goes_up ? Interval{first->least, limit->greatest - gap}
                                   : Interval{limit->least + gap, first->greatest}};
}

bool Geometry::varies(const Expr& expr) const {
  if (const std::optional<VariableId> variable = variable_of(expr)) return is_symbol(*variable);
  const std::optional<Path> measured = expr.is(Form::Length) ? path_of(*expr.operands[0]) : std::nullopt;
  if (measured) return is_symbol(measured->root);
  const std::optional<Path> path = path_of(expr);
  return (path && footprint_.written.contains(path->root)) ||
         std::any_of(expr.operands.begin(), expr.operands.end(),
                     [&](const ExprPtr& operand) { return varies(*operand); });
}

std::optional<Geometry::Affine> Geometry::affine(const ExprPtr& expr) const {
  if (const auto found = known_.find(expr); found != known_.end()) return found->second;
  std::optional<Affine> value = Affine{0, std::vector<Int128>(trips_.size())};
  if (!varies(*expr)) {
    const std::optional<std::int64_t> number = as_whole(evaluate(*expr, values_));
    value->constant = number.value_or(largest);
  } else if (const std::optional<VariableId> symbol = variable_of(*expr)) {
    const std::vector<Level>& levels = footprint_.levels;
    const auto level =
        std::find_if(levels.begin(), levels.end(), [&](const Level& one) { return one.trip == symbol; });
    if (level == levels.end()) return std::nullopt;
    value->factors[level - levels.begin()] = 1;
  } else {
    value = combined(*expr);
  }
  const auto is_large = [](Int128 part) { return size_of(part) >= largest; };
  if (value &&
      (is_large(value->constant) || std::any_of(value->factors.begin(), value->factors.end(), is_large))) {
    value.reset();
  }
  return known_[expr] = value;
}

std::optional<Geometry::Affine> Geometry::combined(const Expr& expr) const {
  const auto* operation = expr.as<core::Apply>();
  std::optional<Affine> left = operation ? affine(expr.operands.front()) : std::nullopt;
  std::optional<Affine> right = operation ? affine(expr.operands.back()) : std::nullopt;
  if (!left || !right) return std::nullopt;
  const auto sum = [&](Int128 of_left, Int128 of_right) {
    Affine total{of_left * left->constant + of_right * right->constant};
    for (std::size_t level = 0; level < trips_.size(); ++level) {
      total.factors.push_back(of_left * left->factors[level] + of_right * right->factors[level]);
    }
    return total;
  };
  switch (operation->op) {
    case Operator::Int:
    case Operator::OrZero:
    case Operator::Signed:
    case Operator::ToInteger: return left;
    case Operator::Negate: return sum(-1, 0);
    case Operator::Add: return sum(1, 1);
    case Operator::Subtract: return sum(1, -1);
    case Operator::Multiply:
      if (!varies(*expr.operands[0])) return sum(0, left->constant);
      return varies(*expr.operands[1]) ? std::nullopt : std::optional(sum(right->constant, 0));
    default: return std::nullopt;
  }
}

std::optional<Interval> Geometry::reach_of(const ExprPtr& subscript) const {
  const std::optional<Affine> value = affine(subscript);
  return value ? reach_of(*value) : std::nullopt;
}

std::optional<Interval> Geometry::reach_of(const Affine& value) const {
  Interval plain{value.constant, value.constant};
  for (std::size_t level = 0; level < trips_.size(); ++level) {
    if (value.factors[level] == 0) continue;
    if (!trips_[level]) return std::nullopt;
    add_term(plain, value.factors[level], {0, std::max<Int128>(*trips_[level] - 1, 0)});
  }
  // A float of 32 bits counts only so far.
  const Int128 limit = values_.rounds_as_perl() ? largest : Int128{1} << 24;
  if (plain.least <= -limit || plain.greatest >= limit) return std::nullopt;

  for (const auto& [capped_level, cap] : caps_ | std::views::reverse) {
    const Affine& counter = cap.counter;
    const Int128 factor = value.factors[capped_level] / counter.factors[capped_level];
    if (factor == 0 || value.factors[capped_level] % counter.factors[capped_level] != 0) continue;
    Affine rest = value;
    rest.constant -= factor * counter.constant;
    for (std::size_t level = 0; level < trips_.size(); ++level)
      rest.factors[level] -= factor * counter.factors[level];
    std::optional<Interval> capped = reach_of(rest);
    if (!capped) break;
    add_term(*capped, factor, cap.reach);
    return Interval{std::max(plain.least, capped->least), std::min(plain.greatest, capped->greatest)};
  }
  return plain;
}

// The loops around the level are on the same trip for both, and those inside it on any.
bool Geometry::keeps_apart(const Affine& one, const Affine& other, std::size_t level) const {
  Interval gap{other.constant - one.constant, other.constant - one.constant};
  const Int128 offset = gap.least;
  Int128 divisor = 0;
  const auto vary = [&](std::size_t by, Int128 factor) {
    if (factor == 0 || *trips_[by] <= 1) return;
    add_term(gap, factor, {0, *trips_[by] - 1});
    divisor = common_divisor(divisor, factor);
  };
  for (std::size_t by = 0; by < trips_.size(); ++by) {
    if (by == level) continue;
    const bool is_shared = footprint_.is_inside(level, by);
    vary(by, is_shared ? other.factors[by] - one.factors[by] : other.factors[by]);
    vary(by, is_shared ? 0 : -one.factors[by]);
  }

  const Int128 stride = size_of(one.factors[level]);
  if (stride != 0 && one.factors[level] == other.factors[level]) {
    if (!holds_multiple(gap, stride, *trips_[level])) return true;
    // As in `$j * $rows + $i`: the inner loops step over all that this one covers.
    if (divisor > 1 && offset % divisor == 0 && *trips_[level] <= divisor / common_divisor(stride, divisor)) {
      return true;
    }
  }
  vary(level, other.factors[level]);
  vary(level, -one.factors[level]);
  return gap.least > 0 || gap.greatest < 0 || (divisor > 1 && offset % divisor != 0);
}

std::optional<Conflict> Geometry::conflict_of(const Touch& write, const Touch& other) const {
  for (std::size_t level = 0; level < trips_.size(); ++level) {
    const bool holds_both =
        footprint_.is_inside(write.level, level) && footprint_.is_inside(other.level, level);
    if (!footprint_.levels[level].is_parallel || !holds_both || (trips_[level] && *trips_[level] <= 1))
      continue;
    Conflict conflict{&write, &other, level, true};
    bool are_apart = false;
    for (std::size_t at = 0; at < write.path.subscripts.size() && !are_apart; ++at) {
      const ExprPtr& mine = write.path.subscripts[at];
      const ExprPtr& theirs = other.path.subscripts[at];
      const std::optional<Interval> my_reach = reach_of(mine);
      const std::optional<Interval> their_reach = reach_of(theirs);
      conflict.is_regular &= my_reach && their_reach;
      // A negative index is another name for an element.
      are_apart = my_reach && their_reach && my_reach->least >= 0 && their_reach->least >= 0 &&
                  keeps_apart(*affine(mine), *affine(theirs), level);
    }
    if (!are_apart) return conflict;
  }
  return std::nullopt;
}

bool Geometry::never_happens(const Touch& touch) const {
  for (std::optional<std::size_t> level = touch.level; level; level = footprint_.levels[*level].parent) {
    if (trips_[*level] == 0) return true;
  }
  return false;
}

std::optional<Conflict> Geometry::find_conflict(VariableId array) const {
  for (const Touch& write : footprint_.touches) {
    if (write.path.root != array || write.mode == Touch::Mode::Read || never_happens(write)) continue;
    for (const Touch& other : footprint_.touches) {
      const bool is_row = other.path.subscripts.size() < write.path.subscripts.size();
      if (other.path.root != array || is_row || never_happens(other)) continue;
      if (const std::optional<Conflict> conflict = conflict_of(write, other)) return conflict;
    }
  }
  return std::nullopt;
}

double Geometry::runs_of(std::optional<std::size_t> level) const {
  if (!level) return 1;
  return runs_of(footprint_.levels[*level].parent) *
         (trips_[*level] ? static_cast<double>(*trips_[*level]) : usual_trips);
}

double Geometry::operations(std::optional<std::size_t> inside) const {
  double total = 0;
  for (std::size_t level = 0; level < trips_.size(); ++level) {
    if (!inside || footprint_.is_inside(level, *inside))
      total += runs_of(level) * footprint_.levels[level].operations;
  }
  return total;
}

}  // namespace percuda::loops
