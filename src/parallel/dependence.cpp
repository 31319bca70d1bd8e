#include "src/parallel/dependence.hpp"

#include <algorithm>

#include "src/analysis/invariants.hpp"

namespace percuda::parallel {
namespace {

using ir::Constraint;
using ir::Polynomial;
using ir::Reference;

// A guard is of no use if it passes only where the tested loop, or one inside it, is shorter than this.
constexpr std::int64_t least_parallel_iterations = 64;
constexpr std::int64_t least_inner_iterations = 4;
constexpr std::size_t most_cases_of_guard = 32;

unsigned depth_of(const ir::References& references) {
  std::size_t depth = 1;
  for (const Reference& reference : references.all)
    depth = std::max({depth, reference.domain.counters.size(), reference.subscripts.size()});
  return depth;
}

// The stride of lowest degree that is no constant, as `$w` is in `$i * $w + $j`. Nothing if counters multiply
// each other.
std::optional<Polynomial> pitch_of(const Polynomial& value, unsigned dimensions) {
  std::optional<Polynomial> pitch;
  for (unsigned number = 0; number < dimensions; ++number) {
    const ir::Atom counter = IntegerSpace::dimension(number);
    const Polynomial stride = value.with(counter, Polynomial(1)) - value.with(counter, Polynomial());
    if (stride.as_constant() || (pitch && pitch->degree() <= stride.degree())) continue;
    if (!IntegerSpace::is_affine(stride * Polynomial(ir::Atom{}))) return std::nullopt;
    pitch = stride.terms().rbegin()->second < 0 ? stride * -1 : stride;
  }
  return pitch;
}

// Flat subscripts are delinearised: the value is `rows * pitch + rest`.
struct Split {
  Polynomial rows;
  Polynomial pitch;
  Polynomial rest;
};

std::optional<Split> split(const Polynomial& value, unsigned dimensions) {
  const std::optional<Polynomial> pitch = pitch_of(value, dimensions);
  if (!pitch) return std::nullopt;
  const auto [rows, rest] = value.divided_by(*pitch);
  if (!IntegerSpace::is_affine(rest) || rows.degree() >= value.degree()) return std::nullopt;
  return {{rows, *pitch, rest}};
}

bool is_alike(const Reference& one, const Reference& other) {
  return (one.mode == Reference::Mode::Load) == (other.mode == Reference::Mode::Load) &&
         one.subscripts == other.subscripts && one.domain == other.domain && one.root && other.root &&
         ir::same_form(*one.root, *other.root);
}

// One of each kind of reference to the array.
std::vector<const Reference*> references_to(ir::ArrayId array, const ir::References& references) {
  std::vector<const Reference*> found;
  for (const Reference& reference : references.all) {
    const auto is_known = [&](const Reference* known) { return is_alike(*known, reference); };
    if (reference.touches(array) && std::ranges::none_of(found, is_known)) found.push_back(&reference);
  }
  return found;
}

// As the two arrays of a time loop are, which trade places after each step.
bool are_different_variables(const Reference& one, const Reference& other) {
  return one.root && other.root && !ir::same_form(*one.root, *other.root) &&
         one.root->array_type().rank == other.root->array_type().rank;
}

bool is_affine(const Reference& reference) {
  return reference.root && std::ranges::all_of(reference.subscripts,
                                               [](const ir::Symbolic& one) { return one.exact.has_value(); });
}

}  // namespace

bool Guard::implies(const Guard& other) const {
  Guard both = *this;
  both.add(other);
  return both.forbidden.size() == forbidden.size() && both.distinct.size() == distinct.size();
}

void Guard::add(const Guard& other) {
  forbidden.insert(other.forbidden.begin(), other.forbidden.end());
  for (const auto& pair : other.distinct) {
    const auto is_known = [&](const auto& known) {
      return ir::same_form(*known.first, *pair.first) && ir::same_form(*known.second, *pair.second);
    };
    if (std::ranges::none_of(distinct, is_known)) distinct.push_back(pair);
  }
}

void Guard::add_provisos(const std::vector<Polynomial>& provisos) {
  for (const Polynomial& proviso : provisos) {
    if (proviso.as_constant().value_or(-1) < 0) forbidden.insert({{proviso * -1 + -1}});
  }
}

Polynomial DependenceTest::Instance::operator()(Polynomial polynomial) const {
  unsigned number = first;
  for (const ir::Counter& counter : reference.domain.counters)
    polynomial = polynomial.with(counter.variable, Polynomial(IntegerSpace::dimension(number++)));
  return polynomial;
}

DependenceTest::DependenceTest(const ir::References& references)
    : references_(references), depth_(depth_of(references)), space_(2 * depth_) {}

IntegerSet DependenceTest::domain_of(const Instance& instance) {
  IntegerSet domain = space_.everything();
  for (const auto& [value, kind] : instance.reference.domain.constraints) {
    const Polynomial placed = instance(value);
    if (IntegerSpace::is_affine(placed)) domain = domain & space_.where({placed, kind});
  }
  return domain;
}

IntegerSet DependenceTest::may_be_negative(const Polynomial& value) {
  if (IntegerSpace::is_affine(value)) return space_.where({value * -1 + -1});
  const std::optional<Split> parts = split(value, 2 * depth_);
  if (!parts) return space_.everything();
  const auto& [rows, pitch, rest] = *parts;
  return may_be_negative(pitch) | may_be_negative(rows) | may_be_negative(rest + pitch) |
         (may_be_negative(rows + -1) & may_be_negative(rest));
}

// While the rest is smaller than the pitch, the whole is zero only if both parts are.
IntegerSet DependenceTest::may_be_zero(const Polynomial& value) {
  if (IntegerSpace::is_affine(value)) return space_.where({value, Constraint::Kind::Zero});
  const std::optional<Split> parts = split(value, 2 * depth_);
  if (!parts) return space_.everything();
  const auto& [rows, pitch, rest] = *parts;
  return (may_be_zero(rows) & may_be_zero(rest)) | space_.where({rest - pitch}) |
         space_.where({rest * -1 - pitch});
}

IntegerSet DependenceTest::may_meet(const Instance& one, const Instance& other, std::size_t level,
                                    Guard& guard) {
  IntegerSet meeting = domain_of(one) & domain_of(other);
  const std::vector<ir::Counter>& mine = one.reference.domain.counters;
  const std::vector<ir::Counter>& theirs = other.reference.domain.counters;
  for (unsigned at = 0; at <= level && at < std::min(mine.size(), theirs.size()); ++at) {
    const Polynomial gap = Polynomial(IntegerSpace::dimension(one.first + at)) -
                           Polynomial(IntegerSpace::dimension(other.first + at));
    meeting = meeting & space_.where({gap, at < level ? Constraint::Kind::Zero : Constraint::Kind::NotZero});
  }
  const std::size_t common = std::min(one.reference.subscripts.size(), other.reference.subscripts.size());
  for (std::size_t at = common; at > 0 && !meeting.is_surely_empty(); --at) {
    const ir::Symbolic& left = one.reference.subscripts.rbegin()[at - 1];
    const ir::Symbolic& right = other.reference.subscripts.rbegin()[at - 1];
    if (!left.exact || !right.exact) continue;
    guard.add_provisos(left.provisos);
    guard.add_provisos(right.provisos);
    const Polynomial first = one(*left.exact);
    const Polynomial second = other(*right.exact);
    IntegerSet same = may_be_zero(first - second);
    // A negative index is another name for an element.
    if (left.may_wrap) same = same | (may_be_negative(first) & may_be_negative(second * -1 + -1));
    if (right.may_wrap) same = same | (may_be_negative(second) & may_be_negative(first * -1 + -1));
    meeting = meeting & same;
  }
  return meeting;
}

IntegerSet DependenceTest::with_long_loops(IntegerSet parameters, const Reference& reference,
                                           std::size_t level) {
  for (const ir::Counter& counter : reference.domain.counters) {
    if (!counter.begin.exact || !counter.end.exact) continue;
    const bool is_tested = &counter - reference.domain.counters.data() == static_cast<std::ptrdiff_t>(level);
    const Polynomial spare = *counter.end.exact - *counter.begin.exact +
                             -(is_tested ? least_parallel_iterations : least_inner_iterations);
    if (reference.domain.has_counter(spare)) continue;
    IntegerSet narrower = parameters & space_.where({spare});
    if (!narrower.is_surely_empty()) parameters = std::move(narrower);
  }
  return parameters;
}

bool DependenceTest::forbid(const IntegerSet& set, const IntegerSet& long_loops, Guard& guard) {
  const std::optional<Disjunction> cases = space_.parameters_of(set);
  if (!cases) return false;
  IntegerSet passing = long_loops;
  for (const std::vector<Constraint>& conjunction : *cases) {
    IntegerSet failing = space_.everything();
    for (const Constraint& constraint : conjunction) failing = failing & space_.where(constraint);
    passing = passing - failing;
    guard.forbidden.insert(conjunction);
  }
  return passing.is_known() && !passing.is_surely_empty() && guard.forbidden.size() <= most_cases_of_guard;
}

std::variant<Guard, Conflict> DependenceTest::test(ir::ArrayId array, std::size_t level) {
  const std::vector<const Reference*> references = references_to(array, references_);
  Guard guard;
  for (auto write = references.begin(); write != references.end(); ++write) {
    if ((*write)->mode == Reference::Mode::Load) continue;
    for (auto other = references.begin(); other != references.end(); ++other) {
      if ((*other)->mode != Reference::Mode::Load && other < write) continue;
      if (are_different_variables(**write, **other)) {
        guard.add({.distinct = {{(*write)->root, (*other)->root}}});
        continue;
      }
      const IntegerSet meeting = may_meet({**write, 0}, {**other, depth_}, level, guard);
      if (meeting.is_surely_empty()) continue;
      if (forbid(meeting,
                 with_long_loops(with_long_loops(space_.everything(), **write, level), **other, level),
                 guard))
        continue;
      return Conflict{*write, *other, is_affine(**write) && is_affine(**other) && meeting.is_known(),
                      !forbid(meeting, space_.everything(), guard)};
    }
  }
  return guard;
}

// The subscripts are the first dimensions, and the rest are free.
IntegerSet DependenceTest::elements_of(const Reference& reference, unsigned first) {
  const Instance instance{reference, first};
  IntegerSet elements = domain_of(instance);
  unsigned number = 0;
  for (const ir::Symbolic& subscript : reference.subscripts) {
    const Polynomial gap = Polynomial(IntegerSpace::dimension(number++)) - instance(subscript.exact.value());
    if (IntegerSpace::is_affine(gap)) elements = elements & space_.where({gap, Constraint::Kind::Zero});
  }
  return elements.freed_from(number);
}

std::optional<Guard> DependenceTest::test_privacy(ir::ArrayId array) {
  std::vector<const Reference*> defining;
  IntegerSet uncovered = space_.nothing();
  IntegerSet long_loops = space_.everything();
  Guard guard;
  for (const Reference& reference : references_.all) {
    if (!reference.touches(array)) continue;
    if (!is_affine(reference) || reference.origins.size() > 1) return std::nullopt;
    const ir::VariableId iteration = reference.domain.counters.front().variable;
    const auto is_fixed = [&](const Polynomial& value) {
      return !value.depends_on(iteration) && IntegerSpace::is_affine(Instance{reference, 0}(value));
    };
    for (const ir::Symbolic& subscript : reference.subscripts) guard.add_provisos(subscript.provisos);
    long_loops = with_long_loops(long_loops, reference, 0);
    // The first two constraints are the outermost loop's own.
    if (reference.mode == Reference::Mode::Store && reference.domain.is_exact &&
        std::ranges::all_of(reference.subscripts,
                            [&](const ir::Symbolic& one) { return is_fixed(*one.exact); }) &&
        std::ranges::all_of(std::span(reference.domain.constraints).subspan(2), is_fixed,
                            &Constraint::value)) {
      defining.push_back(&reference);
      continue;
    }
    IntegerSet used = elements_of(reference, depth_);
    for (const Reference* store : defining) {
      // In a loop that both share, only the element that this iteration of it has stored is sure to be there.
      const std::vector<ir::Counter>& loops = store->domain.counters;
      const std::vector<ir::Counter>& mine = reference.domain.counters;
      const bool shares_loop = loops.size() > 1 && mine.size() > 1 && loops[1].variable == mine[1].variable;
      if (!shares_loop) {
        used = used - elements_of(*store, depth_);
      } else if (store->subscripts == reference.subscripts && mine.size() >= loops.size() &&
                 std::ranges::equal(loops, std::span(mine).first(loops.size())) &&
                 domain_of({reference, 0}).is_surely_within(domain_of({*store, 0}))) {
        used = space_.nothing();
      }
    }
    uncovered = uncovered | used;
  }
  return uncovered.is_surely_empty() || forbid(uncovered, long_loops, guard) ? std::optional(guard)
                                                                             : std::nullopt;
}

}  // namespace percuda::parallel
