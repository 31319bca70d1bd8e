#include "src/standalone/guards.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "src/schedule/inspect.hpp"
#include "src/support/text.hpp"

namespace percuda::standalone {
namespace {

using schedule::Polynomial;

std::string integer_literal(Int128 value) {
  if (value > INT64_MIN && value <= INT64_MAX) return std::to_string(static_cast<std::int64_t>(value));
  return fmt::format("(pc::i128({}) * (pc::i128(1) << 64) + {}ULL)", static_cast<std::int64_t>(value >> 64),
                     static_cast<std::uint64_t>(value));
}

bool depends_on_cell(const Polynomial& polynomial, const ir::Kernel& kernel) {
  return std::ranges::any_of(schedule::grid_of(kernel).axes, [&](const ir::Parallel::Axis& axis) {
    return polynomial.depends_on(axis.counter);
  });
}

// How far apart a window's lines are, and the windows of patches in other rows and planes.
std::vector<Polynomial> steps_of(const schedule::Window& window, const schedule::PatchPlan& plan,
                                 const ir::Kernel& kernel) {
  std::vector<Polynomial> steps{window.lines > 1 ? window.pitch : Polynomial()};
  for (const ir::Parallel::Axis& axis : schedule::grid_of(kernel).axes) {
    const Polynomial stride = window.first.stride(axis.counter);
    if (plan.skew || axis.counter == plan.column.counter || stride == steps.front()) continue;
    steps.push_back(stride * (axis.counter == plan.row.counter ? plan.row.cells : 1));
  }
  return steps;
}

void add_once(std::vector<std::string>& terms, std::string term) {
  if (std::ranges::count(terms, term) == 0) terms.push_back(std::move(term));
}

}  // namespace

std::string Guards::named(const std::string& comment, std::string_view type, std::string_view name,
                          const std::string& value) {
  std::string& known = names_[value];
  if (known.empty()) {
    known = operands_.names.claim(name);
    declarations_ += fmt::format("{}const {} {} = {};\n", comment, type, known, value);
  }
  return known;
}

std::string Guards::widened(const std::string& value) const {
  const bool is_named = std::ranges::any_of(names_, [&](const auto& known) { return known.second == value; });
  return is_named || value.starts_with("pc::") ? value : fmt::format("pc::i128({})", value);
}

std::string Guards::spelt(ir::Bound bound) {
  if (bound.is_constant()) return integer_literal(bound.offset);
  if (!terms_.contains(bound.term)) terms_[bound.term] = spelt(plan_.preconditions.table.term(bound));
  if (bound.offset == 0) return terms_[bound.term];
  return fmt::format("{} {} {}", widened(terms_[bound.term]), bound.offset < 0 ? '-' : '+',
                     integer_literal(bound.offset < 0 ? -bound.offset : bound.offset));
}

// A symbol, or the name of a variable that holds the term.
std::string Guards::spelt(const ir::BoundTable::Term& term) {
  using enum ir::BoundTable::Form;
  if (term.form == Symbol) {
    const auto& [array, position] = term.symbol;
    if (array) return operands_[*array].extents[position];
    const ir::Type& type = plan_.kernel[plan_.kernel.inputs[position].variable].type;
    const bool is_signed = type == ir::Type{ir::Primitive::I32} || type == ir::Type{ir::Primitive::I64};
    return is_signed ? operands_.inputs[position] : widened(operands_.inputs[position]);
  }
  static const std::map<ir::BoundTable::Form, std::string_view> spellings{
      {Add, "pc::clamped({} + {})"},
      {Subtract, "pc::clamped({} - {})"},
      {Multiply, "pc::clamped_product({}, {})"},
      {Divide, "{} / {}"},
      {Min, "std::min<pc::i128>({}, {})"},
      {Max, "std::max<pc::i128>({}, {})"},
      {Equal, "({} == {})"}};
  const auto operand = [&](ir::Bound bound) {
    return bound.is_constant() || bound.offset == 0 ? spelt(bound) : "(" + spelt(bound) + ")";
  };
  const std::string left =
      term.left.is_constant() || term.left.offset == 0 ? widened(spelt(term.left)) : operand(term.left);
  const std::string right = operand(term.right);
  return named("", "pc::i128", "bound", fmt::format(fmt::runtime(spellings.at(term.form)), left, right));
}

// Each margin becomes a comparison. Of those that differ only by a constant, the strictest is enough.
std::vector<std::string> Guards::in_range(const std::vector<ir::Bound>& margins) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, Int128> gaps;  // By the greater term and the lesser.
  for (const ir::Bound margin : margins) {
    const ir::BoundTable::Term& term = plan_.preconditions.table.term(margin);
    const bool is_difference = term.form == ir::BoundTable::Form::Subtract;
    const ir::Bound greater = is_difference ? term.left : ir::Bound{margin.term};
    const ir::Bound lesser = is_difference ? term.right : ir::Bound{};
    const Int128 gap = lesser.offset - greater.offset - margin.offset;
    Int128& known = gaps.try_emplace({greater.term, lesser.term}, gap).first->second;
    known = std::max(known, gap);
  }
  std::vector<std::string> terms;
  for (const auto& [sides, gap] : gaps) {
    const std::string greater = spelt(ir::Bound{sides.first});
    const std::string lesser = spelt(ir::Bound{sides.second, gap});
    if (greater != lesser) add_once(terms, fmt::format("{} >= {}", greater, lesser));
  }
  return terms;
}

// Counters are the members of a pc::Point.
std::string Guards::spelt(const schedule::Atom& atom, const ir::Kernel& kernel) const {
  if (atom.array) return operands_[*atom.array].extents[atom.position];
  const std::vector<ir::Parallel::Axis>& axes = schedule::grid_of(kernel).axes;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (ir::index_of(axes[axis].counter) == atom.position) return fmt::format("{}.{}", point_, "xyz"[axis]);
  }
  const auto input =
      std::ranges::find(kernel.inputs, static_cast<ir::VariableId>(atom.position), &ir::Input::variable);
  return operands_.inputs[input - kernel.inputs.begin()];
}

std::string Guards::spelt(const Polynomial& polynomial, const ir::Kernel& kernel) {
  std::string text;
  for (const auto& [product, factor] : polynomial.terms()) {
    std::vector<std::string> factors;
    for (const schedule::Atom& atom : product) factors.push_back(spelt(atom, kernel));
    // Counters have 128 bits, and a value alone cannot overflow.
    const bool is_safe = factors.empty() || factors.front().starts_with(point_ + ".") ||
                         (factors.size() == 1 && factor == 1 && polynomial.terms().size() == 1);
    if (!is_safe) factors.front() = widened(factors.front());
    if (factors.empty() || std::abs(factor) != 1) factors.push_back(std::to_string(std::abs(factor)));
    text += text.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
    text += joined(factors, " * ");
  }
  return text.empty() ? "0" : text;
}

// Only the alignment of the arrays is needed for a right result. Without the rest, most patches would be
// treated as edges, which is slow.
std::vector<std::string> Guards::suits_patches(const schedule::Scheduled& scheduled) {
  const auto& plan = std::get<schedule::PatchPlan>(scheduled.plan);
  std::vector<std::string> terms;
  std::vector<std::string> moved_wide;
  for (const schedule::Window& window : plan.windows) {
    if (window.chunk == 1) continue;
    add_once(moved_wide, operands_[window.array].elements);
    for (const Polynomial& step : steps_of(window, plan, scheduled.kernel)) {
      if (step.as_constant() || depends_on_cell(step, scheduled.kernel)) continue;
      const std::string text = spelt(step, scheduled.kernel);
      add_once(terms,
               fmt::format("{} % {} == 0", step.terms().size() > 1 ? "(" + text + ")" : text, window.chunk));
    }
  }
  if (!moved_wide.empty())
    terms.insert(terms.begin(), fmt::format("pc::start_aligned({})", joined(moved_wide, ", ")));
  for (const Polynomial& margin : plan.margins) {
    if (!depends_on_cell(margin, scheduled.kernel))
      add_once(terms, spelt(margin, scheduled.kernel) + " >= 0");
  }
  return terms;
}

// The test of schedule::suits, and enough iterations to repay the tiles.
std::string Guards::suits_tiles(const schedule::Scheduled& scheduled) {
  const auto& plan = std::get<schedule::TilePlan>(scheduled.plan);
  std::vector<std::string> terms;
  const ir::VariableSet inputs = schedule::inputs_of(scheduled.kernel);
  const std::optional<Polynomial> begin = schedule::polynomial_of(scheduled.kernel, inputs, *plan.begin);
  const std::optional<Polynomial> end = schedule::polynomial_of(scheduled.kernel, inputs, *plan.end);
  if (begin && end) terms.push_back(spelt(*end - *begin, scheduled.kernel) + " >= 8");
  for (const auto& [array, offset] : plan.touched) {
    add_once(terms, fmt::format("pc::stays_within({}, {}, [&](pc::Point{}) {{ return {}; }})",
                                operands_[array].size(), operands_.grid,
                                depends_on_cell(offset, scheduled.kernel) ? " " + point_ : "",
                                spelt(offset, scheduled.kernel)));
  }
  for (const schedule::Place& place : plan.held) {
    std::vector<std::string> strides;
    for (const ir::Parallel::Axis& axis : schedule::grid_of(scheduled.kernel).axes) {
      const Polynomial stride = place.offset.stride(axis.counter);
      if (depends_on_cell(stride, scheduled.kernel)) return "false";
      strides.push_back(spelt(stride, scheduled.kernel));
    }
    add_once(terms,
             fmt::format("pc::differs_between_cells({}, {{{}}})", operands_.grid, joined(strides, ", ")));
  }
  return named("// Tiles need enough iterations, and what they load ahead of the loop must exist.\n", "bool",
               "can_tile", terms.empty() ? "true" : joined(terms, " && "));
}

std::vector<std::string> Guards::suits(const Version& version) {
  std::vector<std::string> terms;
  if (version.fewest_cells > 0)
    terms.push_back(fmt::format("{}.count() >= {}", operands_.grid, version.fewest_cells));
  if (version.too_many_cells)
    terms.push_back(fmt::format("{}.count() < {}", operands_.grid, *version.too_many_cells));
  if (const auto* sum = std::get_if<DirectSum>(&version.form)) {
    for (const auto& [stride, pitch] : sum->strides_and_pitches)
      terms.push_back(fmt::format("{} == {}", spelt(stride, sum->kernel), spelt(pitch, sum->kernel)));
  }
  const auto* scheduled = std::get_if<schedule::Scheduled>(&version.form);
  if (!scheduled || scheduled->schedule.kind == schedule::Schedule::Kind::Cells) return terms;

  // A thin grid would leave most of each block idle.
  const std::vector<std::int64_t> reach = scheduled->cells_of_block();
  for (std::size_t axis = 0; reach.size() > 1 && axis < reach.size(); ++axis) {
    if (reach[axis] > 2) terms.push_back(fmt::format("{}[{}] > {}", operands_.grid, axis, reach[axis] / 4));
  }
  if (scheduled->schedule.kind == schedule::Schedule::Kind::Tiles) {
    terms.push_back(suits_tiles(*scheduled));
  } else if (const auto* walks = std::get_if<schedule::WalkPlan>(&scheduled->plan)) {
    for (const Polynomial& stride : walks->strides)
      add_once(terms, spelt(stride, scheduled->kernel) + " != 0");
  } else {
    std::ranges::move(suits_patches(*scheduled), std::back_inserter(terms));
  }
  return terms;
}

}  // namespace percuda::standalone
