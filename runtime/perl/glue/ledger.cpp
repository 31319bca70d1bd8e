#include "runtime/perl/glue/ledger.hpp"

#include "runtime/perl/glue/kernel.hpp"

namespace percuda::perl {
namespace {

// In-place code takes about as long over this much work as a kernel of up to so many statements takes to
// compile, and perl several times as long.
constexpr double work_to_compile = 4.8e8;
constexpr double usual_statements = 320;
constexpr double price_rise_after_failure = 8;
// The run itself copies the data once more.
constexpr int least_run_per_packing = 4;

}  // namespace

bool is_eager_to_pack() { return environment_variable("PERCUDA_ALWAYS_PARALLEL") == "1"; }

double Ledger::price() const { return work_to_compile * back_off_ * size_factor_; }

bool Ledger::weigh(const DataFacts& facts) {
  const double size_factor = static_cast<double>(facts.statements) / usual_statements;
  if (size_factor <= size_factor_ || is_eager_to_pack()) return false;
  size_factor_ = size_factor;
  return true;
}

// Only a run with nothing parallel is judged by the clock, as its results are the same in place.
bool Ledger::has_paid(const CallCosts& costs) {
  const std::optional<double> work = std::exchange(expected_work_, {});
  const std::size_t scalars = costs.scalars_packed + costs.scalars_unpacked;
  if (work && *work < work_per_scalar * static_cast<double>(scalars)) return false;
  return costs.ran_in_parallel ||
         costs.running > CallCosts::negligible + least_run_per_packing * costs.packing;
}

void Ledger::write_off() {
  work_ = 0;
  back_off_ *= price_rise_after_failure;
}

}  // namespace percuda::perl
