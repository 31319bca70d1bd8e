#include "src/parallel/arrays.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/analysis/invariants.hpp"
#include "src/analysis/uses.hpp"
#include "src/ir/extract.hpp"
#include "src/parallel/effects.hpp"
#include "src/parallel/element_updates.hpp"

namespace percuda::parallel {
namespace {

constexpr std::size_t most_axes = 3;

std::string describe(const Conflict& conflict, const std::string& array) {
  const int line = conflict.write->stmt->span.line();
  const std::string_view may = conflict.is_affine ? "" : "may ";
  if (conflict.write == conflict.other)
    return fmt::format("line {} {}write{} the same element of {} in different iterations", line, may,
                       may.empty() ? "s" : "", array);
  const std::string_view verb = conflict.other->mode == ir::Reference::Mode::Load ? "read" : "write";
  return fmt::format("line {} writes an element of {} that another iteration {}{}{} on line {}", line, array,
                     may, verb, may.empty() ? "s" : "", conflict.other->stmt->span.line());
}

// Where an inner loop goes evenly over the elements, as in summing columns, that is the one to run in
// parallel.
bool is_swept(const Conflict& conflict) {
  const std::vector<ir::Counter>& counters = conflict.write->domain.counters;
  return conflict.is_affine &&
         std::ranges::any_of(conflict.write->subscripts, [&](const ir::Symbolic& subscript) {
           return std::any_of(counters.begin() + 1, counters.end(), [&](const ir::Counter& inner) {
             return subscript.exact->depends_on(inner.variable);
           });
         });
}

class ArrayClassifier {
 public:
  ArrayClassifier(Iterations& loop, const Block& entry)
      : loop_(loop),
        kernel_(loop.kernel),
        whole_(loop.as_loop()),
        references_(ir::find_references(kernel_, whole_, entry)),
        test_(references_) {}

  OrRefusal<Arrays> run() && {
    std::set<ArrayId> written;
    for (const ir::Reference& reference : references_.all) {
      if (reference.mode == ir::Reference::Mode::Store)
        written.insert(reference.origins.begin(), reference.origins.end());
    }
    std::erase_if(written,
                  [&](ArrayId array) { return !kernel_[array].comes_with_call() || is_appended_to(array); });
    for (const ArrayId array : written) {
      if (std::optional<Refusal> refusal = classify(array)) return *refusal;
    }
    for (const Stmt* inner = last_loop_in(whole_);
         inner && found_.independent_levels < most_axes && adds_no_guard(); inner = last_loop_in(*inner))
      ++found_.independent_levels;
    return std::move(found_);
  }

 private:
  static const Stmt* last_loop_in(const Stmt& loop) {
    const Block& body = loop.as<ir::For>()->body;
    return !body.empty() && body.back().as<ir::For>() ? &body.back() : nullptr;
  }

  bool is_appended_to(ArrayId array) const {
    return std::ranges::any_of(loop_.draft.cursors, [&](const auto& entry) {
      return entry.first == array || loop_.draft.source_of<ListOutput>(entry.first)->lengths == array;
    });
  }

  bool adds_no_guard() {
    return std::ranges::all_of(disjoint_, [&](ArrayId array) {
      if (loop_.draft.has_lengths_of_rows(array)) return true;
      const std::variant<Guard, Conflict> outcome = test_.test(array, found_.independent_levels);
      return std::holds_alternative<Guard>(outcome) && guard_.implies(std::get<Guard>(outcome));
    });
  }

  std::optional<Refusal> classify(ArrayId array) {
    const std::string name = kernel_[array].name;
    const std::variant<Guard, Conflict> outcome = test_.test(array);
    if (const auto* guard = std::get_if<Guard>(&outcome)) {
      loop_.control.enforce(*guard, references_.definitions,
                            fmt::format("different iterations touch different elements of {}", name));
      guard_.add(*guard);
      disjoint_.insert(array);
      return std::nullopt;
    }
    const auto& conflict = std::get<Conflict>(outcome);
    if (const std::optional<VariableId> cursor = cursor_of(loop_, array)) {
      loop_.control.require(is_at_most(word(0), ir::convert(Primitive::I64, loop_.read(*cursor))));
    } else if (const std::optional<Guard> privacy =
                   loop_.draft.source_of<ListOutput>(array) ? std::nullopt : test_.test_privacy(array)) {
      loop_.control.enforce(*privacy, references_.definitions,
                            fmt::format("an iteration reads only what it has put in {}", name));
      privatise(array);
    } else if (std::optional<Block> setup =
                   is_swept(conflict) ? std::nullopt : update_elements(loop_, array)) {
      ir::append(found_.setup, std::move(*setup));
      found_.updated.insert(array);
      loop_.notes.push_back(fmt::format("it only combines values into {}", name));
    } else if (!conflict.is_affine && is_scatter(array)) {
      kernel_[array].sharing = ir::Sharing::Unproved;
      found_.scattered.insert(array);
      loop_.notes.push_back(fmt::format(
          "it runs again serially if two iterations turn out to store to one element of {}", name));
    } else {
      return Refusal{describe(conflict, name), conflict.is_certain};
    }
    return std::nullopt;
  }

  // An index that differs with the iteration, and is used only to store: as with a permutation, the stores
  // may well be apart.
  bool is_scatter(ArrayId array) const {
    return !loop_.draft.source_of<ListOutput>(array) &&
           std::ranges::all_of(references_.all, [&](const ir::Reference& reference) {
             const auto is_unknown = [](const ir::Symbolic& subscript) { return !subscript.exact; };
             return !reference.touches(array) ||
                    (reference.mode == ir::Reference::Mode::Store && reference.origins.size() == 1 &&
                     std::ranges::any_of(reference.subscripts, is_unknown));
           });
  }

  // The serial code runs the last iteration, and so leaves in the array what perl would.
  void privatise(ArrayId array) {
    const ir::Array shared = kernel_[array];
    const auto* list = loop_.draft.source_of<PackedList>(array);
    const std::vector<PackedList::Level> levels =
        list ? list->levels : std::vector<PackedList::Level>(shared.rank);
    const ArrayId own = loop_.draft.add_private_array(shared.name, shared.storage, shared.rank,
                                                      static_cast<int>(levels.size()));
    const std::vector<VariableId> capacities = loop_.draft.capacities.at(own);
    const ExprPtr whole = ir::whole_array(kernel_, array);
    for (std::size_t axis = 0; axis < levels.size(); ++axis) {
      if (levels[axis].is_padded) continue;
      loop_.control.emit(assign(capacities[axis], extent_of(kernel_, whole, static_cast<int>(axis))));
      loop_.sized.insert(capacities[axis]);
    }
    ir::replace_array(kernel_, loop_.body, array, own);
    ir::rewrite_bottom_up(loop_.body, [&](const ExprPtr& node) {
      const auto* length = node->as<ir::Extent>();
      if (!length || !is_part_of(*node->operands[0], own)) return node;
      return ir::convert(node->primitive(),
                         ir::with_range(loop_.read(capacities.at(length->axis)), kernel_.extents));
    });
    loop_.draft.scratch_arrays.insert(array);
    found_.has_scratch = true;
    loop_.notes.push_back(fmt::format("each has its own {}", shared.name));
  }

  Iterations& loop_;
  ir::Kernel& kernel_;
  const Stmt whole_;
  const ir::References references_;
  DependenceTest test_;
  Guard guard_;
  std::set<ArrayId> disjoint_;
  Arrays found_;
};

}  // namespace

OrRefusal<Arrays> classify_arrays(Iterations& loop, const Block& entry) {
  return ArrayClassifier(loop, entry).run();
}

}  // namespace percuda::parallel
