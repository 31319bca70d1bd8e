#include "runtime/runner/logged_grid.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/collective/ordered_folds.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/devices/device.hpp"
#include "runtime/runner/batch.hpp"
#include "runtime/threads/threads.hpp"
#include "src/schedule/inspect.hpp"

namespace percuda::runtime {
namespace {

using schedule::TermLog;

// Whether the elements are integers that stay exact if that much is added or taken away.
bool stay_exact(Array& array, bool is_single, double change) {
  constexpr std::size_t most_elements = 1 << 20;  // That are worth looking at.
  const Storage storage = array.storage();
  const double limit = storage == Storage::F64 && !is_single ? 0x1p53 : 0x1p24;
  if (storage == Storage::F16 || array.size() > most_elements || change >= limit) return false;
  const std::byte* const elements = array.on_host(Access::Read).data();
  for (std::size_t at = 0; at < array.size(); ++at) {
    const double value = load_element(storage, elements, at).as_double();
    if (std::trunc(value) != value || std::fabs(value) + change >= limit) return false;
  }
  return true;
}

collective::Update update_of(const TermLog& log) { return {log.sequence.operation, log.sequence.is_single}; }

}  // namespace

// The batches of one call.
class LoggedGrid::Run {
 public:
  Run(const LoggedGrid& grid, const Call& call, const Launch& launch)
      : grid_(grid),
        plan_(grid.plan_),
        call_(call),
        launch_(launch),
        place_{grid.device_, launch.stream},
        cells_(product_of(call.shape.grid)),
        most_terms_(most_terms()),
        lists_(plan_.logging.arrays.size()),
        lengths_(plan_.logs.size()) {}

  void prepare() {
    Batch batch(call_, 0, most_cells());
    for (std::size_t at = call_.arrays.size(); at < lists_.size(); ++at) {
      put_array(batch.call(), static_cast<ir::ArrayId>(at),
                collective::new_list(plan_.logging.arrays[at].storage, batch.cells()));
    }
    grid_.logging_.prepare(batch.call());
    if (grid_.counting_) grid_.counting_->prepare(batch.call());
  }

  void run_all() {
    for (std::uint64_t first = 0, wanted = most_cells(); first < cells_ && !call_.has_failed_guard();) {
      launch_.interruption.check(plan_.logging.span);
      Batch batch(call_, first, wanted);
      const std::optional<std::uint64_t> longest = measure_logs(batch);
      const bool fits = longest && *longest <= most_terms_;
      const bool is_serial = !longest || (!fits && batch.cells() <= fewest_cells());
      if (is_serial) grid_.serial_.run(Batch(call_, first, wanted).call(), launch_);
      if (fits) log_and_fold(batch);
      if (fits || is_serial) first += batch.cells();
      if (grid_.counting_ && longest) wanted = cells_that_fit(batch.cells(), *longest);
    }
  }

 private:
  // In one log of a batch. On the processor they should stay in the cache, unless cells have many terms each.
  std::uint64_t most_terms() const {
    constexpr std::uint64_t terms_of_thread = 1 << 16;
    constexpr std::uint64_t counted_terms_on_host = 1 << 23;
    constexpr std::uint64_t most_bytes_on_device = 1 << 30;
    constexpr std::uint64_t least_bytes_on_device = 1 << 22;
    const bool has_keys =
        std::ranges::any_of(plan_.logs, [](const TermLog& log) { return log.keys.has_value(); });
    std::uint64_t most =
        grid_.counting_ ? counted_terms_on_host : terms_of_thread * threads::count() * grid_.logging_.ranks();
    if (grid_.device_) {
      std::uint64_t bytes = 0;
      for (const TermLog& log : plan_.logs) bytes += info(plan_.logging[log.terms].storage).bytes;
      std::uint64_t room =
          std::min(most_bytes_on_device, bytes << (has_keys ? pc::ordered::position_bits : 30));
      if (!grid_.counting_) room = std::min(room, std::bit_ceil(cells_ * slots()) * bytes);
      // Keys, and the arrays that sort them, take four times as much again.
      while (room > least_bytes_on_device && !grid_.device_->pool().has_room_for(has_keys ? 5 * room : room))
        room /= 2;
      most = room / bytes;
    }
    // A term, its key and the arrays that sort them may take half of a host's limit.
    constexpr std::uint64_t most_bytes_of_term = 64;
    if (const MemoryBudget* budget = MemoryBudget::current())
      most = std::clamp<std::uint64_t>(budget->limit() / 2 / most_bytes_of_term / plan_.logs.size(), 1, most);
    return has_keys ? std::min(most, std::uint64_t{1} << pc::ordered::position_bits) : most;
  }

  // How many terms to expect of a cell, in the longest log. A count is wasted if its terms do not fit.
  std::uint64_t slots() const {
    constexpr std::uint64_t terms_of_counted_cell = 16;
    std::uint64_t most = grid_.counting_ ? terms_of_counted_cell : 1;
    for (const TermLog& log : plan_.logs) most = std::max<std::uint64_t>(most, log.sequence.sites.size());
    return most;
  }

  std::uint64_t most_cells() const {
    return std::max<std::uint64_t>(std::bit_floor(most_terms_ / slots()), 1);
  }

  // So few run sooner one after another on the host.
  std::uint64_t fewest_cells() const { return grid_.device_ ? 64 : 1; }

  // If the next cells are like these, with some room to spare.
  std::uint64_t cells_that_fit(std::uint64_t cells, std::uint64_t terms) const {
    const double fitting = 0.8 * static_cast<double>(cells) * static_cast<double>(most_terms_) /
                           (static_cast<double>(terms) + 1);
    return std::max(fewest_cells(),
                    static_cast<std::uint64_t>(std::min(fitting, static_cast<double>(most_cells()))));
  }

  // Gives the batch a list of at least that length, whose contents are not wanted.
  Array& provide(Batch& batch, ir::ArrayId id, std::uint64_t length) {
    ArrayPtr& list = lists_[ir::index_of(id)];
    if (!list || list->size() < length)
      list = collective::new_list(plan_.logging[id].storage, std::max<std::uint64_t>(length, 1));
    if (grid_.device_) list->on_device(*grid_.device_, Access::Overwrite);
    put_array(batch.call(), id, list);
    return *list;
  }

  void provide_logs(Batch& batch) {
    for (std::size_t at = 0; at < lengths_.size(); ++at) {
      provide(batch, plan_.logs[at].terms, lengths_[at]);
      if (plan_.logs[at].keys) provide(batch, *plan_.logs[at].keys, lengths_[at]);
    }
  }

  bool count_terms(Batch& batch) {
    std::ranges::fill(lengths_, 0);
    provide_logs(batch);
    for (const TermLog& log : plan_.logs) {
      if (log.starts) provide(batch, *log.starts, batch.cells());
    }
    Call counting = batch.call();
    counting.cells_done = nullptr;
    copy_written_arrays(counting, *plan_.counting, call_.arrays.size());
    return run_slice([&] { grid_.counting_->run(counting, launch_); });
  }

  // Finds the length of each log, and where each cell's terms start. Gives the longest, or nothing if the
  // batch will fail.
  std::optional<std::uint64_t> measure_logs(Batch& batch) {
    if (grid_.counting_ && !count_terms(batch)) return std::nullopt;
    for (std::size_t at = 0; at < lengths_.size(); ++at) {
      const TermLog& log = plan_.logs[at];
      lengths_[at] = batch.cells() * log.sequence.sites.size();
      if (!log.starts) continue;
      const collective::Stretch counts{*lists_[ir::index_of(*log.starts)], 0, batch.cells()};
      lengths_[at] = static_cast<std::uint64_t>(
          collective::put_prefix_sums(counts, Number{}, collective::Scan::Exclusive, counts, place_)
              .value()
              .as_integer());
    }
    return std::ranges::max(lengths_);
  }

  void log_and_fold(Batch& batch) {
    provide_logs(batch);
    grid_.logging_.run(batch.call(), launch_);
    if (call_.has_failed_guard()) return;
    for (std::size_t at = 0; at < lengths_.size(); ++at) {
      const TermLog& log = plan_.logs[at];
      Array& terms = *lists_[ir::index_of(log.terms)];
      if (log.keys) {
        collective::fold_by_key(*lists_[ir::index_of(*log.keys)], terms, lengths_[at], update_of(log),
                                *call_.arrays[ir::index_of(log.sequence.array)], place_);
      } else {
        grid_.fold(log, {terms, 0, lengths_[at]}, call_, place_);
      }
    }
  }

  const LoggedGrid& grid_;
  const schedule::LoggingPlan& plan_;
  const Call& call_;
  const Launch& launch_;
  collective::Place place_;
  std::uint64_t cells_;
  std::uint64_t most_terms_;
  std::vector<ArrayPtr> lists_;         // By the logging kernel's array; null for those of the call.
  std::vector<std::uint64_t> lengths_;  // By log, in this batch.
};

LoggedGrid::LoggedGrid(const std::vector<schedule::TermSequence>& sequences, const Target& target,
                       const mpi::DistributedGrid& unordered, const EngineKernel& serial)
    : device_(target.device),
      unordered_(unordered),
      serial_(serial),
      plan_(schedule::plan_logging(unordered.kernel(), sequences)),
      logging_(plan_.logging, target) {
  if (plan_.counting) counting_.emplace(*plan_.counting, target);
}

bool LoggedGrid::is_exact_in_any_order(const Call& call) const {
  const auto cells = static_cast<double>(product_of(call.shape.grid));
  return std::ranges::all_of(plan_.logs, [&](const TermLog& log) {
    return log.most_of_cell && stay_exact(*call.arrays[ir::index_of(log.sequence.array)],
                                          log.sequence.is_single, *log.most_of_cell * cells);
  });
}

std::optional<std::size_t> LoggedGrid::first_ready_term(const Call& call) const {
  if (!plan_.ready_terms) return std::nullopt;
  const schedule::Polynomial& offset = plan_.ready_terms->offset;
  const schedule::Values values(unordered_.kernel(), call.shape);
  const std::vector<ir::Parallel::Axis>& axes = schedule::grid_of(unordered_.kernel()).axes;
  Int128 pitch = 1;
  for (std::size_t axis = axes.size(); axis-- > 0; pitch *= call.shape.grid[axis]) {
    const schedule::Polynomial stride = offset.stride(axes[axis].counter);
    const auto reads_counter = [&](const ir::Parallel::Axis& other) {
      return stride.depends_on(other.counter);
    };
    if (std::ranges::any_of(axes, reads_counter) || values.of(stride) != pitch) return std::nullopt;
  }
  return static_cast<std::size_t>(values.of(offset));
}

void LoggedGrid::fold(const TermLog& log, collective::Stretch terms, const Call& call,
                      collective::Place place) const {
  Array& target = *call.arrays[ir::index_of(log.sequence.array)];
  const Int128 offset = schedule::Values(unordered_.kernel(), call.shape).of(*log.offset);
  // An element that does not exist was not updated, or a cell would have failed.
  if (offset < 0 || offset >= static_cast<Int128>(target.size())) return;
  collective::fold_in_order(terms, update_of(log), target, static_cast<std::size_t>(offset), place);
}

void LoggedGrid::prepare(const Call& call) const {
  const bool may_be_exact =
      std::ranges::all_of(plan_.logs, [](const TermLog& log) { return log.most_of_cell.has_value(); });
  if (is_prepared_ || product_of(call.shape.grid) == 0 || may_be_exact) return;
  const bool are_ready = first_ready_term(call).has_value();
  for (const TermLog& log : plan_.logs) {
    const Storage terms = plan_.logging[are_ready ? plan_.ready_terms->array : log.terms].storage;
    const Storage target = plan_.logging[log.sequence.array].storage;
    if (device_ && collective::has_parallel_sum(update_of(log), target))
      collective::prepare_sum(terms, target, log.sequence.is_single, *device_);
  }
  const Interruption never(nullptr, std::nullopt);
  if (!are_ready) Run(*this, call, {never}).prepare();
  is_prepared_ = true;
}

void LoggedGrid::run(const Call& call, const Launch& launch) const {
  const std::uint64_t cells = product_of(call.shape.grid);
  if (cells == 0) return;
  if (is_exact_in_any_order(call)) return unordered_.run(call, launch);
  const std::optional<std::size_t> first = first_ready_term(call);
  if (!first) return Run(*this, call, launch).run_all();
  fold(plan_.logs[0], {*call.arrays[ir::index_of(plan_.ready_terms->array)], *first, cells}, call,
       {device_, launch.stream});
}

}  // namespace percuda::runtime
