#include <algorithm>
#include <span>

#include "runtime/collective/device_code.hpp"
#include "runtime/collective/host_sum.hpp"
#include "runtime/collective/ordered_folds.hpp"
#include "runtime/collective/parts.hpp"
#include "runtime/devices/buffer.hpp"
#include "runtime/devices/device.hpp"
#include "src/prelude/launch_shapes.hpp"

namespace percuda::collective {
namespace {

using runtime::Access;

template <class Real>
Real sum_on_host(Stretch terms, Real start, pc::ordered::PrefixSums prefix = {}) {
  const auto sum_of = [&]<class Term>(const Term* all) {
    return HostSum<Real, Term>::of({all + terms.first, terms.length}, start, prefix);
  };
  return terms.array.storage() == Storage::F32 ? sum_of(elements_of<float>(terms.array, Access::Read))
                                               : sum_of(elements_of<double>(terms.array, Access::Read));
}

template <class Real, class Element>
void add_on_host(Stretch terms, Element& element) {
  pc::ordered::put_total(element, sum_on_host(terms, static_cast<Real>(element)));
}

// As pc::ordered::PrefixSums.
struct SumsOnDevice {
  devices::DevicePointer sums{};
  bool is_inclusive = false;
};

const devices::Function& function_for(const SumTypes& types, devices::Device& device) {
  return device.resident_code().function(ordered_sum_code(types), "sum_in_order");
}

SumTypes types_of_sum(Storage terms, Storage target, bool is_single) {
  return {target, is_single ? Storage::F32 : target, terms, false};
}

void sum_on_device(const SumTypes& types, Stretch terms, devices::DevicePointer total, SumsOnDevice prefix,
                   Place place) {
  constexpr unsigned threads = 256;
  devices::Device& device = *place.device;
  const devices::Function& function = function_for(types, device);
  const pc::u64 most_terms = std::min<pc::u64>(terms.length, pc::longest_round_of_sum);
  const auto blocks = static_cast<unsigned>(
      std::min<pc::u64>(pc::ordered::nodes_over(most_terms, pc::ordered::groups),
                        device.properties().multiprocessors * function.cooperating_blocks(threads)));
  const devices::DevicePointer source = terms.array.on_device(device, Access::Read) + terms.offset();
  const devices::DeviceBuffer board(device, sizeof(pc::Board) + pc::ordered::bytes_of_workspace(most_terms));
  // Even if every term is added in its turn, a launch must end before a watchdog would kill it.
  const pc::u64 terms_of_launch = device.properties().has_watchdog ? pc::u64{1} << 23 : terms.length;
  for (pc::u64 first = 0; first < terms.length; first += terms_of_launch) {
    device.enqueue_fill(board.pointer(), std::byte{0}, sizeof(pc::Board), place.stream);
    function.launch_with(
        {{blocks}, {threads}, place.stream, 0, true}, source + first * info(types.terms).bytes,
        std::min<pc::u64>(terms_of_launch, terms.length - first), total, prefix.sums + first * sizeof(double),
        prefix.is_inclusive, board.pointer(), most_terms);
  }
  device.synchronize(place.stream);
}

}  // namespace

void sum_in_order(Stretch terms, runtime::Array& target, std::size_t offset, bool is_single, Place place) {
  if (terms.length == 0) return;
  const Storage storage = target.storage();
  if (place.device) {
    return sum_on_device(types_of_sum(terms.array.storage(), storage, is_single), terms,
                         target.on_device(*place.device, Access::Write) + offset * info(storage).bytes, {},
                         place);
  }
  if (storage == Storage::F32)
    return add_on_host<float>(terms, elements_of<float>(target, Access::Write)[offset]);
  double& element = elements_of<double>(target, Access::Write)[offset];
  is_single ? add_on_host<float>(terms, element) : add_on_host<double>(terms, element);
}

void prepare_sum(Storage terms, Storage target, bool is_single, devices::Device& device) {
  if (Place(&device).device) function_for(types_of_sum(terms, target, is_single), device);
}

double prefix_sums_in_order(Stretch terms, double start, Scan scan, Stretch sums, Place place) {
  if (terms.length == 0) return start;
  const bool is_inclusive = scan == Scan::Inclusive;
  // The terms arrive first, as they may be the array that is about to be overwritten.
  if (!place.device) {
    terms.array.on_host(Access::Read);
    return sum_on_host(terms, start,
                       {elements_of<double>(sums.array, sums.access_to_fill()) + sums.first, is_inclusive});
  }
  devices::Device& device = *place.device;
  terms.array.on_device(device, Access::Read);
  const runtime::ArrayPtr total = new_list(Storage::F64, 1);
  *elements_of<double>(*total, Access::Overwrite) = start;
  sum_on_device({Storage::F64, Storage::F64, terms.array.storage(), true}, terms,
                total->on_device(device, Access::Write),
                {sums.array.on_device(device, sums.access_to_fill()) + sums.offset(), is_inclusive}, place);
  return *elements_of<double>(*total, Access::Read);
}

}  // namespace percuda::collective
