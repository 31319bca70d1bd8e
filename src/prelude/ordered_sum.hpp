#pragma once

// A parallel sum with the serial loop's bits, for the host and for a GPU.
//
// While a sum stays in one binade, between two powers of two, it moves in whole units of its last place. What
// a run of terms adds then depends only on the sum's last bit, which breaks ties. So a run can be summarised
// before the sum that enters it is known, and summaries compose in order.
//
// The terms are cut into leaves, which form groups, which form tops. One round has three steps:
// 1. Measure each node. The totals, added in any order, guess the binade at the start of each leaf.
// 2. Probe each leaf: add its terms to an even and an odd number in the middle of that binade.
// 3. Walk the tree with the true sum. Step over a node if its summary holds for that sum, and otherwise go
//    down into it. Only a leaf in which the sum changes binade, and rounds, is added term by term.
// A wrong guess costs time and never changes the result.

#include "src/prelude/base.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): no system headers here.
namespace pc::ordered {

// `Least` and `Greatest` take the term unless the element beats it, so a NaN comes in and goes out again.
enum class Operation { Sum, Product, Least, Greatest };

// One update of the serial loop: computed as a `Real`, and stored as an `Element`.
template <class Element, class Real = double, Operation Kind = Operation::Sum>
struct Step {
  PC_FUNCTION Element operator()(Element element, double term) const {
    const auto left = static_cast<Real>(element);
    const auto right = static_cast<Real>(term);
    if constexpr (Kind == Operation::Sum) {
      return static_cast<Element>(left + right);
    } else if constexpr (Kind == Operation::Product) {
      return static_cast<Element>(left * right);
    } else {
      return static_cast<Element>((Kind == Operation::Least ? left < right : right < left) ? left : right);
    }
  }
};

// The key of a term that goes into a computed element has that element's offset above the term's position.
[[maybe_unused]] constexpr int position_bits = 24;

constexpr u64 fan_out = 32;
constexpr u64 leaf_terms = 256;
constexpr u64 group_terms = leaf_terms * fan_out;

PC_FUNCTION u64 lesser(u64 one, u64 other) { return one < other ? one : other; }

// How many leaves are read side by side. A processor has its own form of this, with vectors.
struct OneLane {
  template <class Value>
  using Pack = Value;

  template <class To, class From>
  static PC_FUNCTION To convert(From pack) {
    return static_cast<To>(pack);
  }
  template <class Value>
  static PC_FUNCTION Value at(Value pack, int /*lane*/) {
    return pack;
  }
};

template <class Real, class Lanes = OneLane>
struct Format {
  using Bits = decltype(bits_of(Real{}));
  static constexpr bool is_double = sizeof(Real) == 8;
  static constexpr int fraction_bits = is_double ? 52 : 23;
  static constexpr Bits fraction = (Bits{1} << fraction_bits) - 1;
  static constexpr Bits unsigned_part = ~Bits{0} >> 1;
  static constexpr Bits exponent = unsigned_part & ~fraction;
  static constexpr double tiniest = is_double ? 0x1p-1074 : 0x1p-149;
  static constexpr double highest_binade = is_double ? 0x1p1023 : 0x1p127;

  using Pack = typename Lanes::template Pack<Real>;
  using PackOfBits = typename Lanes::template Pack<Bits>;

  static PC_FUNCTION Pack infinity() { return bit_cast<Pack>(PackOfBits{} + exponent); }
  static PC_FUNCTION Pack size_of(Pack value) {
    return bit_cast<Pack>(bit_cast<PackOfBits>(value) & unsigned_part);
  }
  // With the sign.
  static PC_FUNCTION Bits binade_of(double value) { return bits_of(static_cast<Real>(value)) & ~fraction; }
  // What its lowest set bit is worth, or for a power of two at least half of that. Infinity for zero.
  static PC_FUNCTION Pack grain_of(Pack size) {
    const auto bits = bit_cast<PackOfBits>(size);
    const Pack grain = size - bit_cast<Pack>(bits & (bits - 1));
    return size == 0 ? infinity() : grain;
  }
};

// What can be said of some terms in any order.
struct Measure {
  double total;
  double magnitude;  // The sum of their absolute values.
  double grain;      // All are multiples of a power of two that is no less than this.

  static PC_FUNCTION Measure of_nothing() { return {-0.0, 0, Format<double>::infinity()}; }
  PC_FUNCTION Measure then(const Measure& next) const {
    return {total + next.total, magnitude + next.magnitude, next.grain < grain ? next.grain : grain};
  }

  // Adds the terms if their order cannot matter: no partial sum can round, or the sum is no longer finite.
  template <class Real>
  PC_FUNCTION bool advance(Real& sum) const {
    using Double = Format<double>;
    const double size = Double::size_of(sum);
    if (!(size < Double::infinity())) return !(size == Double::infinity()) || sum + total == sum;
    const double own_grain = Double::grain_of(size);
    const double finest = own_grain < grain ? own_grain : grain;
    const double bound = size + magnitude;
    const bool is_exact = bound < finest * (2 * (Format<Real>::fraction + 1.0)) &&
                          finest >= Format<Real>::tiniest && bound < Format<Real>::highest_binade;
    if (is_exact) sum = static_cast<Real>(sum + total);
    return is_exact;
  }
};

// What some terms do to a sum in the binade of `guess`, in units of its last place and away from zero.
struct Shift {
  static constexpr i64 too_far = 1LL << 54;

  double guess;
  i64 gain_if_even;
  i64 gain_if_odd;
  i64 lowest;  // How far the sum may stray on the way.
  i64 highest;

  static PC_FUNCTION Shift unknown(double guess) { return {guess, 0, 0, 0, too_far}; }
  PC_FUNCTION i64 gain(i64 sum) const { return (sum & 1) != 0 ? gain_if_odd : gain_if_even; }

  template <class Real>
  PC_FUNCTION Shift then(const Shift& next) const {
    const i64 low = (gain_if_odd < gain_if_even ? gain_if_odd : gain_if_even) + next.lowest;
    const i64 high = (gain_if_odd < gain_if_even ? gain_if_even : gain_if_odd) + next.highest;
    const Shift both{guess, gain_if_even + next.gain(gain_if_even), gain_if_odd + next.gain(gain_if_odd + 1),
                     low < lowest ? low : lowest, high < highest ? highest : high};
    const bool is_known = Format<Real>::binade_of(guess) == Format<Real>::binade_of(next.guess) &&
                          both.highest - both.lowest < too_far / 2;
    return is_known ? both : unknown(guess);
  }

  template <class Real>
  PC_FUNCTION bool advance(Real& sum) const {
    using Own = Format<Real>;
    const auto bits = bits_of(sum);
    const auto place = static_cast<i64>(bits & Own::fraction);
    const bool stays = (bits & ~Own::fraction) == Own::binade_of(guess) && place + lowest >= 0 &&
                       place + highest <= static_cast<i64>(Own::fraction);
    if (stays) sum = bit_cast<Real>(static_cast<typename Own::Bits>(bits + gain(place)));
    return stays;
  }
};

// The summary of a leaf, a group or a top, for a sum of that type.
template <class Real>
struct alignas(16) Node {
  Measure measure;
  Shift shift;

  PC_FUNCTION Node then(const Node& next) const {
    return {measure.then(next.measure), shift.then<Real>(next.shift)};
  }
};

// These two take the terms of a leaf in their order, one leaf in each lane.
template <class Term, class Lanes = OneLane>
class Measurer {
 public:
  using Terms = typename Lanes::template Pack<Term>;

  PC_FUNCTION void take(Terms terms) {
    const Terms grain = Own::grain_of(Own::size_of(terms));
    const auto wide = Lanes::template convert<Doubles>(terms);
    total_ += wide;
    magnitude_ += Format<double, Lanes>::size_of(wide);
    grain_ = grain < grain_ ? grain : grain_;
  }

  PC_FUNCTION Measure result(int lane = 0) const {
    return {Lanes::at(total_, lane), Lanes::at(magnitude_, lane), Lanes::at(grain_, lane)};
  }

 private:
  using Own = Format<Term, Lanes>;
  using Doubles = typename Lanes::template Pack<double>;

  Doubles total_ = -Doubles{};
  Doubles magnitude_{};
  Terms grain_ = Own::infinity();
};

template <class Real, class Lanes = OneLane>
class Probe {
 public:
  using Doubles = typename Lanes::template Pack<double>;

  PC_FUNCTION explicit Probe(Doubles guess)
      : guess_(guess),
        sign_(guess < 0 ? Doubles{} - 1 : Doubles{} + 1),
        middle_((bit_cast<Bits>(Lanes::template convert<Reals>(guess)) & Own::exponent) |
                (Own::fraction / 2 + 1)),
        even_(bit_cast<Reals>(middle_)),
        odd_(bit_cast<Reals>(middle_ + 1)),
        lowest_(even_),
        highest_(even_) {}

  template <class Terms>
  PC_FUNCTION void take(Terms terms) {
    const Doubles outward = Lanes::template convert<Doubles>(terms) * sign_;
    even_ = Lanes::template convert<Reals>(Lanes::template convert<Doubles>(even_) + outward);
    odd_ = Lanes::template convert<Reals>(Lanes::template convert<Doubles>(odd_) + outward);
    lowest_ = lowest_ < even_ ? lowest_ : even_;
    highest_ = highest_ > even_ ? highest_ : even_;
    least_term_ = least_term_ < outward ? least_term_ : outward;
  }

  // The odd probe strays at most a unit further than the even one. Another unit keeps a sum off the lower
  // edge, below which it would round more finely; one that never falls may rest on that edge.
  PC_FUNCTION Shift result(int lane = 0) const {
    constexpr i64 margin = 2;
    constexpr i64 room = Own::fraction / 2 - margin;
    const double guess = Lanes::at(guess_, lane);
    const auto middle = Lanes::at(middle_, lane);
    const auto units_up_to = [&](Reals value) {
      return static_cast<i64>(bits_of(Lanes::at(value, lane))) - static_cast<i64>(middle);
    };
    const bool is_normal = (middle & Own::exponent) != 0 && (middle & Own::exponent) != Own::exponent;
    // After a NaN, the lowest is one too.
    const bool is_usable = is_normal && Lanes::at(lowest_, lane) > 0 && units_up_to(lowest_) >= -room &&
                           units_up_to(highest_) <= room;
    if (!is_usable) return Shift::unknown(guess);
    return {guess, units_up_to(even_), units_up_to(odd_) - 1,
            Lanes::at(least_term_, lane) < 0 ? units_up_to(lowest_) - margin : 0,
            units_up_to(highest_) + margin};
  }

 private:
  using Own = Format<Real, Lanes>;
  using Reals = typename Own::Pack;
  using Bits = typename Own::PackOfBits;

  Doubles guess_;
  Doubles sign_;
  Doubles least_term_{};
  Bits middle_;
  Reals even_;
  Reals odd_;
  Reals lowest_;
  Reals highest_;
};

enum Level { leaves, groups, tops };

PC_FUNCTION u64 nodes_over(u64 terms, Level level) {
  const u64 span = level == leaves ? leaf_terms : level == groups ? group_terms : group_terms * fan_out;
  return (terms + span - 1) / span;
}

// Every level has room for whole families of siblings.
PC_FUNCTION u64 bytes_of_tree(u64 most_terms) {
  return nodes_over(most_terms, tops) *
         ((fan_out * fan_out + fan_out + 1) * sizeof(Node<double>) + (fan_out + 2) * sizeof(double));
}

// The nodes over the terms of one round.
template <class Real, class Term>
struct Round {
  const Term* terms = nullptr;
  u64 count = 0;
  Node<Real>* nodes[3];
  // For prefix sums: the true sum before each.
  double* group_starts;
  double* top_starts;

  // `memory` has bytes_of_tree(most_terms), aligned as a node is.
  PC_FUNCTION Round(u8* memory, u64 most_terms) {
    const u64 most_tops = nodes_over(most_terms, tops);
    nodes[tops] = reinterpret_cast<Node<Real>*>(memory);
    nodes[groups] = nodes[tops] + most_tops;
    nodes[leaves] = nodes[groups] + most_tops * fan_out;
    group_starts = reinterpret_cast<double*>(nodes[leaves] + most_tops * fan_out * fan_out);
    top_starts = group_starts + most_tops * fan_out;
  }

  PC_FUNCTION u64 size_of(Level level) const { return nodes_over(count, level); }
  // How many nodes of the level lie under one of the level above.
  PC_FUNCTION u64 children(Level level, u64 parent) const {
    return lesser(fan_out, size_of(level) - parent * fan_out);
  }
};

// How far a walk came.
struct Progress {
  double sum;
  u64 terms;

  // A walk that ended early is followed by a short round, so that little is summarised in vain.
  PC_FUNCTION u64 next_length(u64 most_terms) const { return lesser(4 * terms, most_terms); }
};

// On a GPU, two reports of progress come before the tree.
PC_FUNCTION u64 bytes_of_workspace(u64 most_terms) {
  return 2 * sizeof(Progress) + bytes_of_tree(most_terms);
}

// How many terms the nests of a time loop log before they fold them.
[[maybe_unused]] constexpr u64 terms_of_log = 1 << 22;

// Takes the true sum through a round's tree. A `Team` is one thread, or a warp whose lanes all do the same.
// It can `fetch` up to `fan_out` nodes, and `fold` terms one by one.
template <class Team, class Real, class Term>
class Walker {
 public:
  PC_FUNCTION Walker(const Round<Real, Term>& round, double sum)
      : round_(round), sum_(static_cast<Real>(sum)) {}

  // Ends early, before a group, once the guesses have gone wrong: a float stops growing long before its
  // guess does, and huge terms may cancel.
  PC_FUNCTION Progress through_round() {
    may_end_early_ = true;
    end_ = round_.count;
    for (u64 first = 0; first < round_.size_of(tops) && end_ == round_.count; first += fan_out) {
      cross<tops>(first, lesser(fan_out, round_.size_of(tops) - first),
                  [this](u64 top, Real sum) { round_.top_starts[top] = sum; });
    }
    return {sum_, end_};
  }

  // Goes through some siblings, and tells `note` the sum before each.
  template <Level At, class Note>
  PC_FUNCTION void cross(u64 first, u64 count, Note note) {
    const auto nodes = Team::fetch(round_.nodes[At] + first, count);
    for (u64 at = first; at < first + count; ++at) {
      if (At == groups && may_end_early_ && wrong_guesses_ == most_wrong_guesses) end_ = at * group_terms;
      if (end_ < round_.count) return;
      note(at, sum_);
      const Node<Real> node = nodes[at - first];
      if (node.shift.advance(sum_) || node.measure.advance(sum_)) continue;
      if constexpr (At == leaves) {
        const u64 term = at * leaf_terms;
        sum_ = Team::fold(round_.terms + term, lesser(leaf_terms, round_.count - term), sum_, Step<Real>{});
      } else {
        constexpr Level below = At == tops ? groups : leaves;
        if (At == groups && Format<Real>::binade_of(node.shift.guess) != Format<Real>::binade_of(sum_))
          ++wrong_guesses_;
        cross<below>(at * fan_out, round_.children(below, at), [](u64, Real) {});
      }
    }
  }

 private:
  static constexpr int most_wrong_guesses = 4;

  const Round<Real, Term>& round_;
  Real sum_;
  u64 end_ = ~0ULL;
  bool may_end_early_ = false;
  int wrong_guesses_ = 0;
};

// Where a sum also leaves its value at each term, if it does. That may be in the place of the terms.
struct PrefixSums {
  double* sums = nullptr;
  bool is_inclusive = false;

  // Adds the term, and gives its prefix sum.
  PC_FUNCTION double take(double& sum, double term) const {
    const double before = sum;
    sum += term;
    return is_inclusive ? sum : before;
  }
};

// An element that is wider than the arithmetic keeps its digits unless a term changes it.
template <class Element, class Real>
PC_FUNCTION void put_total(Element& element, Real total) {
  if (bits_of(total) != bits_of(static_cast<Real>(element))) element = total;
}

}  // namespace pc::ordered
// NOLINTEND(modernize-avoid-c-arrays)
