#pragma once

// The rounds of prelude/ordered_sum.hpp on the processor's cores. A thread takes a group at a time.

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "runtime/array/host_buffer.hpp"
#include "runtime/threads/threads.hpp"
#include "src/prelude/ordered_sum.hpp"

namespace percuda::collective {

// The team of a pc::ordered::Walker.
struct OneThread {
  template <class Node>
  static const Node* fetch(const Node* nodes, pc::u64 /*count*/) {
    return nodes;
  }

  template <class Term, class Element, class Step>
  static Element fold(const Term* terms, pc::u64 count, Element element, Step step) {
    for (pc::u64 at = 0; at < count; ++at) element = step(element, terms[at]);
    return element;
  }
};

// Vectors of two doubles, which every processor has. See pc::ordered::OneLane.
struct TwoLanes {
  template <class Value>
  struct Vector {
    using Type [[gnu::vector_size(2 * sizeof(Value))]] = Value;
  };
  template <class Value>
  using Pack = typename Vector<Value>::Type;

  template <class To, class From>
  static To convert(From pack) {
    return __builtin_convertvector(pack, To);
  }
  template <class Values>
  static auto at(Values pack, int lane) {
    return pack[lane];
  }
};

template <class Real, class Term>
class HostSum {
 public:
  static Real of(std::span<const Term> terms, Real start, pc::ordered::PrefixSums prefix = {}) {
    const bool is_serial = threads::count() == 1 || terms.size() < fewest_terms;
    return is_serial ? one_by_one(terms, start, prefix) : HostSum(terms.size()).run(terms, start, prefix);
  }

 private:
  using Node = pc::ordered::Node<Real>;
  using Walker = pc::ordered::Walker<OneThread, Real, Term>;
  using enum pc::ordered::Level;
  static constexpr std::size_t fan_out = pc::ordered::fan_out;
  static constexpr std::size_t leaf_terms = pc::ordered::leaf_terms;
  static constexpr std::size_t group_terms = pc::ordered::group_terms;
  static constexpr std::size_t fewest_terms = 4 * group_terms;
  // A thread's share of a round is still in its cache for the second pass.
  static constexpr std::size_t terms_of_thread = 16 * group_terms;

  explicit HostSum(std::size_t count)
      : most_terms_(std::min(count, threads::count() * terms_of_thread)),
        memory_(pc::ordered::bytes_of_tree(most_terms_)),
        round_(reinterpret_cast<pc::u8*>(memory_.data()), most_terms_) {}

  // Inlined among calls, its sum would be kept in memory.
  [[gnu::noinline]] static Real one_by_one(std::span<const Term> terms, Real start,
                                           pc::ordered::PrefixSums prefix) {
    if (!prefix.sums) return OneThread::fold(terms.data(), terms.size(), start, pc::ordered::Step<Real>{});
    double sum = start;
    for (std::size_t at = 0; at < terms.size(); ++at) prefix.sums[at] = prefix.take(sum, terms[at]);
    return static_cast<Real>(sum);
  }

  Real run(std::span<const Term> terms, Real sum, pc::ordered::PrefixSums prefix) {
    for (std::size_t done = 0, length = most_terms_; done < terms.size();) {
      round_.terms = terms.data() + done;
      round_.count = std::min(length, terms.size() - done);
      for_each_group(round_.count, [&](std::size_t group) { measure(group); });
      const pc::ordered::Measure whole = guess_from(sum);
      pc::ordered::Progress progress{0, round_.count};
      if (prefix.sums || !whole.advance(sum)) {
        for_each_group(round_.count, [&](std::size_t group) { probe(group); });
        for (std::size_t top = 0; top < round_.size_of(tops); ++top)
          round_.nodes[tops][top] = composed(groups, top);
        progress = Walker(round_, sum).through_round();
        sum = static_cast<Real>(progress.sum);
      }
      if (prefix.sums) write_sums({prefix.sums + done, prefix.is_inclusive}, progress.terms);
      done += progress.terms;
      length = progress.next_length(most_terms_);
    }
    return sum;
  }

  static void for_each_group(std::size_t terms, FunctionRef<void(std::size_t)> visit) {
    threads::for_each_chunk(
        pc::ordered::nodes_over(terms, groups), 1,
        [&](std::size_t begin, std::size_t end, int) {
          for (std::size_t group = begin; group < end; ++group) visit(group);
        },
        threads::Dealing::ByThread);
  }

  std::span<const Term> terms_of(std::size_t group) const {
    const std::span rest = std::span(round_.terms, round_.count).subspan(group * group_terms);
    return rest.first(std::min(group_terms, rest.size()));
  }

  // The last group is filled up with terms that change nothing.
  const Term* whole_group(std::size_t group, std::vector<Term>& padded) const {
    const std::span<const Term> terms = terms_of(group);
    if (terms.size() == group_terms) return terms.data();
    padded.assign(terms.begin(), terms.end());
    padded.resize(group_terms, static_cast<Term>(-0.0));
    return padded.data();
  }

  // Two readers take two leaves each, so that neither waits for its own last addition.
  template <class Reader>
  static auto read_four_leaves(Reader first, Reader second, const Term* terms) {
    using Pair = TwoLanes::Pack<Term>;
    for (std::size_t at = 0; at < leaf_terms; ++at) {
      first.take(Pair{terms[at], terms[at + leaf_terms]});
      second.take(Pair{terms[at + 2 * leaf_terms], terms[at + 3 * leaf_terms]});
    }
    return std::array{first.result(0), first.result(1), second.result(0), second.result(1)};
  }

  void measure(std::size_t group) {
    std::vector<Term> padded;
    const Term* const terms = whole_group(group, padded);
    Node* const own = round_.nodes[leaves] + group * fan_out;
    pc::ordered::Measure all = pc::ordered::Measure::of_nothing();
    for (std::size_t leaf = 0; leaf < fan_out;) {
      const pc::ordered::Measurer<Term, TwoLanes> fresh;
      for (const pc::ordered::Measure& found : read_four_leaves(fresh, fresh, terms + leaf * leaf_terms))
        all = all.then(own[leaf++].measure = found);
    }
    round_.nodes[groups][group].measure = all;
  }

  // Gives each group its guess, and returns the measure of the round.
  pc::ordered::Measure guess_from(double sum) {
    pc::ordered::Measure so_far = pc::ordered::Measure::of_nothing();
    for (Node& group : std::span(round_.nodes[groups], round_.size_of(groups))) {
      group.shift.guess = sum + so_far.total;
      so_far = so_far.then(group.measure);
    }
    return so_far;
  }

  void probe(std::size_t group) {
    std::vector<Term> padded;
    const Term* const terms = whole_group(group, padded);
    Node* const own = round_.nodes[leaves] + group * fan_out;
    double guess = round_.nodes[groups][group].shift.guess;
    const auto probe_from = [&](std::size_t leaf) {
      const TwoLanes::Pack<double> guesses{guess, guess + own[leaf].measure.total};
      guess = guesses[1] + own[leaf + 1].measure.total;
      return pc::ordered::Probe<Real, TwoLanes>(guesses);
    };
    for (std::size_t leaf = 0; leaf < fan_out;) {
      const auto first = probe_from(leaf);
      for (const pc::ordered::Shift& found :
           read_four_leaves(first, probe_from(leaf + 2), terms + leaf * leaf_terms))
        own[leaf++].shift = found;
    }
    round_.nodes[groups][group] = composed(leaves, group);
  }

  Node composed(pc::ordered::Level level, std::size_t parent) const {
    const Node* const children = round_.nodes[level] + parent * fan_out;
    Node all = children[0];
    for (std::size_t at = 1; at < round_.children(level, parent); ++at) all = all.then(children[at]);
    return all;
  }

  // Of the first terms of the round.
  void write_sums(pc::ordered::PrefixSums prefix, std::size_t count) {
    const std::size_t walked_groups = pc::ordered::nodes_over(count, groups);
    for (std::size_t first = 0; first < walked_groups; first += fan_out) {
      Walker(round_, round_.top_starts[first / fan_out])
          .template cross<groups>(first, std::min(fan_out, walked_groups - first),
                                  [&](std::size_t group, Real sum) { round_.group_starts[group] = sum; });
    }
    for_each_group(count, [&](std::size_t group) {
      one_by_one(terms_of(group), static_cast<Real>(round_.group_starts[group]),
                 {prefix.sums + group * group_terms, prefix.is_inclusive});
    });
  }

  std::size_t most_terms_;
  runtime::HostBuffer memory_;
  pc::ordered::Round<Real, Term> round_;
};

}  // namespace percuda::collective
