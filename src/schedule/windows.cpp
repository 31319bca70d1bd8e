#include "src/schedule/windows.hpp"

#include <algorithm>
#include <set>

#include "src/analysis/uses.hpp"
#include "src/ir/make.hpp"
#include "src/ir/types.hpp"
#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

constexpr int longest_step = 8;
// How far from a window's first access another may be.
constexpr int farthest_line = 8;
constexpr int farthest_element = 32;

std::optional<int> as_step(const Polynomial& stride) {
  const std::int64_t step = stride.as_constant().value_or(0);
  return step >= 1 && step <= longest_step ? std::optional(static_cast<int>(step)) : std::nullopt;
}

ir::ExprPtr scaled_and_shifted(const ir::ExprPtr& counter, int factor, int amount) {
  const auto number = [](int value) { return ir::integer(ir::Primitive::I32, value); };
  if (factor == 0) return number(amount);
  const ir::ExprPtr scaled = factor == 1 ? counter : ir::apply(ir::Op::Multiply, {number(factor), counter});
  return amount == 0 ? scaled : ir::apply(ir::Op::Add, {scaled, number(amount)});
}

}  // namespace

Windows::Windows(ir::Kernel& kernel, const Values& values, Side row, Side column)
    : kernel_(kernel), values_(values), row_(row), column_(column), fixed_(fixed_for_a_cell(kernel)) {
  const ir::Block& body = grid_of(kernel).body;
  for (const ir::Access& access : ir::accesses_in(body)) note_record(*access.array, *access.index);

  // An array that is written has one copy of each element, or else none.
  std::set<ir::ArrayId> in_memory;
  for (const ir::Access& access : ir::accesses_in(body)) {
    if (cover(*access.array, *access.index, !access.is_load)) continue;
    in_memory.insert(access.origins().begin(), access.origins().end());
  }
  for (std::size_t at = 0; at < windows_.size(); ++at) {
    if (!can_be_stored_whole(at)) in_memory.insert(windows_[at].array);
  }
  std::erase_if(windows_, [&](const Window& window) {
    return kernel[window.array].written && in_memory.contains(window.array);
  });

  std::erase_if(records_, [&](const Record& record) {
    return std::ranges::none_of(windows_,
                                [&](const Window& window) { return window.array == record.extent.array; });
  });
}

void Windows::note_record(const ir::Expr& row, const ir::Expr& index) {
  const std::optional<Place> found = index.as<ir::Constant>() ? place(row, index) : std::nullopt;
  if (!found || !row.is(ir::Op::Row)) return;
  const Atom extent{found->array, static_cast<std::size_t>(kernel_[found->array].rank - 1)};
  const auto length = static_cast<std::int64_t>(values_.of(Polynomial(extent)));
  const bool is_new =
      std::ranges::none_of(records_, [&](const Record& known) { return known.extent == extent; });
  if (is_new && length <= longest_step) records_.push_back({extent, length});
}

std::optional<Place> Windows::place(const ir::Expr& row, const ir::Expr& index) const {
  std::optional<Place> found = place_of(kernel_, fixed_, row, index);
  for (const auto& [extent, length] : records_) {
    if (found && found->array == extent.array) found->offset = found->offset.with(extent, Polynomial(length));
  }
  return found;
}

std::optional<Window> Windows::window_at(const Place& place) const {
  const Polynomial down = row_.axis ? place.offset.stride(row_.counter) : Polynomial();
  const Polynomial across = place.offset.stride(column_.counter);
  for (const Polynomial& stride : {down, across}) {
    if (stride.depends_on(column_.counter) || (row_.axis && stride.depends_on(row_.counter)))
      return std::nullopt;
  }
  if (const std::optional<int> step = as_step(across)) return Window{place.array, place.offset, down, *step};
  if (!as_step(down) || across == Polynomial()) return std::nullopt;
  return Window{place.array, place.offset, across, *as_step(down), true};
}

std::optional<Windows::Spot> Windows::spot_of(const ir::Expr& row, const ir::Expr& index) const {
  const std::optional<Place> found = place(row, index);
  for (std::size_t at = 0; found && at < windows_.size(); ++at) {
    const Window& window = windows_[at];
    for (int line = 0; window.array == found->array && line < window.lines; ++line) {
      const std::int64_t element =
          (found->offset - window.first - window.pitch * line).as_constant().value_or(-1);
      if (element >= 0 && element < window.length) return Spot{at, line, static_cast<int>(element)};
    }
  }
  return std::nullopt;
}

// Grows a window so that it holds the element, or starts one.
bool Windows::cover(const ir::Expr& row, const ir::Expr& index, bool is_store) {
  const std::optional<Place> found = place(row, index);
  std::optional<Window> fresh = found ? window_at(*found) : std::nullopt;
  if (!fresh) return false;
  for (Window& window : windows_) {
    const int reach = window.pitch == Polynomial() ? 0 : farthest_line;
    for (int tried = 0; window.array == found->array && tried <= 2 * reach; ++tried) {
      const int line = tried % 2 == 0 ? tried / 2 : -(tried + 1) / 2;
      const std::optional<std::int64_t> apart =
          (found->offset - window.first - window.pitch * line).as_constant();
      if (!apart || *apart < -farthest_element || *apart > farthest_element) continue;
      const auto element = static_cast<int>(*apart);
      window.first = window.first + window.pitch * std::min(line, 0) + std::min(element, 0);
      window.lines = std::max(window.lines, line + 1) - std::min(line, 0);
      window.length = std::max(window.length, element + 1) - std::min(element, 0);
      (is_store ? window.is_stored : window.is_loaded) = true;
      return true;
    }
  }
  (is_store ? fresh->is_stored : fresh->is_loaded) = true;
  windows_.push_back(*fresh);
  return true;
}

std::set<int> Windows::surely_stored(std::span<const ir::Stmt> block, std::size_t window) const {
  std::set<int> stored;
  for (const ir::Stmt& stmt : block) {
    if (const auto* store = stmt.as<ir::Store>()) {
      const std::optional<Spot> spot = spot_of(*store->array, *store->index);
      if (spot && spot->window == window) stored.insert(spot->element);
    } else if (const auto* region = stmt.as<ir::Region>()) {
      stored.merge(surely_stored(region->body, window));
    } else if (const auto* branch = stmt.as<ir::If>()) {
      const std::set<int> otherwise = surely_stored(branch->otherwise, window);
      for (const int element : surely_stored(branch->then, window)) {
        if (otherwise.contains(element)) stored.insert(element);
      }
    }
    if (has_way_out({&stmt, 1})) break;
  }
  return stored;
}

// Whether it is its array's only window, and each cell sets all of its own part and touches no other.
bool Windows::can_be_stored_whole(std::size_t window) const {
  const Window& own = windows_[window];
  return own.lines == 1 && own.length == own.step && !own.is_turned &&
         std::ranges::count(windows_, own.array, &Window::array) == 1 &&
         std::ssize(surely_stored(grid_of(kernel_).body, window)) == own.step;
}

// The row of the copy, and the index in it.
std::vector<ir::ExprPtr> Windows::subscripts_in_copy(const Spot& spot) const {
  const Window& window = windows_[spot.window];
  const ir::ExprPtr along = ir::read(kernel_, (window.is_turned ? row_ : column_).within);
  const ir::ExprPtr over = ir::read(kernel_, (window.is_turned ? column_ : row_).within);
  const ir::ExprPtr line = scaled_and_shifted(over, window.pitch == Polynomial() ? 0 : 1, spot.line);
  return {ir::apply(ir::Op::Row, {ir::whole_array(kernel_, window.copy), line}),
          scaled_and_shifted(along, window.step, spot.element)};
}

std::vector<Window> Windows::redirect_accesses() && {
  std::vector<Window> whole;
  for (Window& window : windows_) {
    window.copy = static_cast<ir::ArrayId>(kernel_.arrays.size());
    ir::Array copy{kernel_[window.array].name + "_near", ir::Array::Role::Local,
                   kernel_[window.array].storage, 2};
    Window& grown = whole.emplace_back(window);
    grown.length += ((window.is_turned ? row_ : column_).cells - 1) * window.step;
    grown.length += -grown.length & (window.chunk - 1);
    if (window.pitch != Polynomial()) grown.lines += (window.is_turned ? column_ : row_).cells - 1;
    copy.shape = {grown.lines, grown.length};
    copy.written = true;
    kernel_.arrays.push_back(copy);
  }
  ir::Block& body = grid_of(kernel_).body;
  ir::rewrite_bottom_up(body, [&](const ir::ExprPtr& expr) {
    const auto spot = expr->is(ir::Op::Load) ? spot_of(*expr->operands[0], *expr->operands[1]) : std::nullopt;
    return spot ? ir::with_operands(expr, subscripts_in_copy(*spot)) : expr;
  });
  ir::for_each_stmt(body, [&](ir::Stmt& stmt) {
    auto* store = stmt.as<ir::Store>();
    if (const auto spot = store ? spot_of(*store->array, *store->index) : std::nullopt) {
      const std::vector<ir::ExprPtr> subscripts = subscripts_in_copy(*spot);
      *store = {subscripts[0], subscripts[1], store->value};
    }
  });
  return whole;
}

}  // namespace percuda::schedule
