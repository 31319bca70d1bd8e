#include "src/schedule/row_windows.hpp"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "src/ir/walk.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::schedule {
namespace {

class WindowFinder {
 public:
  WindowFinder(const ir::Kernel& kernel, const ir::Divergence& lanes, const ir::Stmt& stmt)
      : kernel_(kernel),
        lanes_(lanes),
        loop_(*stmt.as<ir::For>()),
        changing_(ir::variables_set_in(loop_.body)),
        may_store_(!lanes.diverges(stmt) && !has_way_out(loop_.body)) {
    // An update reads the arrays themselves.
    ir::for_each_stmt(loop_.body, [&](const ir::Stmt& inner) { may_store_ &= !inner.as<ir::Update>(); });
  }

  void note(const ir::Access& access, const std::optional<Place>& place) {
    if (!access.is_load) written_.insert(access.origins().begin(), access.origins().end());
    const auto is_this = [&](const ir::Stmt& stmt) { return &stmt == access.stmt; };
    const bool may_wait = access.is_load || (may_store_ && std::ranges::any_of(loop_.body, is_this));
    if (!place || !may_wait || !add(*place, access.is_load))
      used_directly_.insert(access.origins().begin(), access.origins().end());
  }

  // The loop must see an array that it writes through one window, or none.
  std::vector<RowWindow> windows() const {
    constexpr std::size_t most_windows = 12;
    std::vector<RowWindow> chosen;
    for (const RowWindow& window : windows_) {
      const ir::ArrayId array = window.place.array;
      const auto is_of_array = [&](const RowWindow& other) { return other.place.array == array; };
      const bool is_alone =
          !used_directly_.contains(array) && std::ranges::count_if(windows_, is_of_array) == 1;
      if ((written_.contains(array) && !is_alone) || chosen.size() == most_windows) continue;
      // A lane that fails writes back the rest of its window as it was.
      chosen.emplace_back(window).is_loaded |= ir::has_checks(loop_.body);
    }
    return chosen;
  }

 private:
  static constexpr std::int64_t widest_span = 16;

  bool add(const Place& place, bool is_load) {
    const std::optional<Polynomial> across = stride_in_lanes(place, lanes_);
    const std::int64_t along = place.offset.stride(loop_.counter).as_constant().value_or(0);
    if (!across || std::abs(across->as_constant().value_or(2)) < 2 || std::abs(along) != 1 ||
        mentions_any(place.offset, changing_) || !has_vector_elements(kernel_[place.array]))
      return false;
    auto window = std::ranges::find_if(windows_, [&](const RowWindow& known) {
      const std::optional<std::int64_t> gap = (place.offset - known.place.offset).as_constant();
      return known.place.array == place.array && gap && *gap <= widest_span &&
             known.span - *gap <= widest_span;
    });
    if (window == windows_.end()) window = windows_.insert(window, {place, *across, along > 0});
    std::int64_t column = (place.offset - window->place.offset).as_constant().value();
    if (column < 0) {
      window->place = place;
      window->span -= column;
      if (window->stored) *window->stored -= column;
      column = 0;
    }
    window->span = std::max(window->span, column);
    window->is_loaded |= is_load;
    if (!is_load && !window->stored) window->stored = column;
    return is_load || window->stored == column;
  }

  const ir::Kernel& kernel_;
  const ir::Divergence& lanes_;
  const ir::For& loop_;
  ir::VariableSet changing_;
  bool may_store_;
  std::vector<RowWindow> windows_;
  std::set<ir::ArrayId> written_;
  std::set<ir::ArrayId> used_directly_;
};

}  // namespace

std::optional<std::int64_t> RowWindow::column_of(const Place& other) const {
  const std::optional<std::int64_t> gap = (other.offset - place.offset).as_constant();
  return other.array == place.array && gap && *gap >= 0 && *gap <= span ? gap : std::nullopt;
}

bool is_too_short_to_stage(const ir::For& loop) {
  constexpr int fewest_trips = 8;
  return loop.end->range.greatest - loop.begin->range.least < fewest_trips;
}

std::vector<RowWindow> find_row_windows(const ir::Kernel& kernel, const Places& places,
                                        const ir::Divergence& lanes, const ir::Stmt& loop) {
  const ir::For& counted = *loop.as<ir::For>();
  if (ir::has_loops(counted.body) || is_too_short_to_stage(counted)) return {};
  WindowFinder finder(kernel, lanes, loop);
  for (const ir::Access& access : ir::accesses_in(counted.body)) finder.note(access, places.of(access));
  return finder.windows();
}

}  // namespace percuda::schedule
