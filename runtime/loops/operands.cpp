#include "runtime/loops/operands.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "runtime/heap/items.hpp"
#include "runtime/loops/costs.hpp"

namespace percuda::loops {
namespace {

using runtime::Access;

// An empty list of counts is given this many, as nothing says how far its subscripts will go.
constexpr std::int64_t guessed_bins = 1 << 13;
// A store that seldom happens might ask for far more padding than the loop has work.
constexpr double most_padding_for_each_operation = 4;

double size_of(const runtime::Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<>());
}

}  // namespace

Operands::Operands(LoopCall& call, std::size_t plan)
    : call_(call),
      plan_(call.setting().compiled.offers().plans[plan]),
      variables_(call.setting().compiled.operands_of(plan)) {}

pc::Operand* Operands::find(VariableId variable) const {
  const auto found = std::ranges::lower_bound(variables_, variable);
  return found == variables_.end() || *found != variable ? nullptr
                                                         : &call_.operands[found - variables_.begin()];
}

Scalar Operands::given(VariableId variable) {
  return find(variable) ? number_in(find(variable)->value) : Scalar{};
}

bool Operands::rounds_as_perl() const {
  const Signature& signature = call_.setting().host.signature();
  return signature.precision == Precision::Double && !signature.fast;
}

pc::List* Operands::list_of(VariableId variable) const {
  const pc::Operand* operand = find(variable);
  return operand && operand->value.tag == pc::Tag::List ? pc::unbox_list(operand->value) : nullptr;
}

std::optional<TypedView> Operands::view_of(VariableId variable) const {
  const pc::Operand* operand = find(variable);
  return operand ? call_.view_of(*operand) : std::nullopt;
}

std::optional<std::int64_t> Operands::extent(VariableId array, std::size_t depth) {
  const pc::List* list = list_of(array);
  const runtime::Shape shape = list ? apparent_shape(*list) : view_of(array).value_or(TypedView{}).shape;
  return depth < shape.size() ? std::optional(shape[depth]) : std::nullopt;
}

Scalar Operands::element(VariableId array, std::span<const std::int64_t> indices) {
  if (const std::optional<TypedView> view = view_of(array)) {
    std::int64_t at = 0;
    for (std::size_t depth = 0; depth < indices.size(); ++depth) {
      if (indices.size() != view->shape.size() || indices[depth] < 0 || indices[depth] >= view->shape[depth])
        return {};
      at = at * view->shape[depth] + indices[depth];
    }
    return load_element(view->whole->storage(), view->whole->on_host(Access::Read).data() + view->offset, at);
  }
  pc::Boxed item = find(array) ? find(array)->value : pc::box_undef();
  for (const std::int64_t index : indices) {
    const pc::List* list = item.tag == pc::Tag::List ? pc::unbox_list(item) : nullptr;
    if (!list || index < -list->length || index >= list->length) return {};
    item = runtime::boxed_item(*list, index < 0 ? index + list->length : index);
  }
  return number_in(item);
}

bool Operands::is_on_gpu() const {
  return std::ranges::any_of(variables_, [&](VariableId variable) {
    const std::optional<TypedView> view = view_of(variable);
    return view && view->shape == view->whole->shape() && view->whole->resident_device();
  });
}

std::pair<double, double> Operands::cost_of_lending() const {
  double elements = 0;
  double seconds = 0;
  for (const VariableId variable : variables_) {
    const pc::List* list = list_of(variable);
    if (!list || std::ranges::count(plan_.sinks, variable, &Sink::list) > 0) continue;
    const runtime::Shape shape = apparent_shape(*list);
    const double size = size_of(shape);
    const int copies =
        plan_.footprint.written.contains(variable) ? 2 : shape.size() > 1 || list->holds == pc::Holds::Boxed;
    elements += size;
    seconds += size * (costs::scanning_element + copies * costs::copying_element);
    if (shape.size() > 1) seconds += costs::making_row * size_of({shape.begin(), shape.end() - 1});
  }
  return {elements, seconds};
}

void Operands::lend(const Geometry& geometry, Frame& frame) {
  for (const VariableId variable : variables_) {
    const pc::Operand& operand = *find(variable);
    pc::List* const list = list_of(variable);
    const bool is_apart =
        plan_.scratch.contains(variable) || std::ranges::count(plan_.sinks, variable, &Sink::list) > 0;
    const bool is_written = is_apart || plan_.footprint.written.contains(variable);
    if ((is_apart && !list) || (is_written && operand.has_store_rule)) throw Declined{};
    if (is_apart) {
      claim(*list, true);
    } else if (list) {
      frame[variable] = lend_list(variable, *list, geometry);
    } else if (const std::optional<TypedView> view = view_of(variable)) {
      frame[variable] = lend_typed(*view, is_written);
    } else if (operand.value.tag == pc::Tag::Text) {
      frame[variable] = TextWord{operand.value.bits};
    } else if (operand.value.tag <= pc::Tag::Fraction || operand.value.tag >= pc::Tag::Undef) {
      frame[variable] = number_in(operand.value);
    } else {
      throw Declined{};
    }
  }
  refuse_overlaps();
}

// A list that is empty, or that lacks its first row, does not show its rank.
std::size_t Operands::rank_of(VariableId array, const pc::List& list) const {
  return std::max(apparent_shape(list).size(), plan_.footprint.rank_by_use(array));
}

// As far as the loop writes, if nothing can tell that from an array that grows as it goes.
runtime::Shape Operands::padded_shape(VariableId array, const Inventory& found,
                                      const Geometry& geometry) const {
  const Footprint& footprint = plan_.footprint;
  if (plan_.is_time_loop() || !footprint.written.contains(array) || !footprint.may_pad(array)) return {};
  if (plan_.shared.contains(array) && found.shape == runtime::Shape{0}) return {guessed_bins};
  runtime::Shape shape = found.shape;
  for (const Touch& touch : footprint.touches) {
    for (std::size_t depth = 0; touch.path.root == array && depth < touch.path.subscripts.size(); ++depth) {
      const std::optional<Interval> reach = geometry.reach_of(touch.path.subscripts[depth]);
      if (!reach || reach->least < 0) return {};
      if (touch.mode != Touch::Mode::Read)
        shape[depth] = std::max<std::int64_t>(shape[depth], reach->greatest + 1);
    }
  }
  const bool is_modest =
      size_of(shape) <= size_of(found.shape) + most_padding_for_each_operation * geometry.operations();
  return shape.size() <= 2 && is_modest ? shape : runtime::Shape{};
}

Dense Operands::lend_list(VariableId array, pc::List& list, const Geometry& geometry) {
  const std::optional<Inventory> found = take_inventory(list, rank_of(array, list));
  const bool is_written = plan_.footprint.written.contains(array);
  if (!found || (is_written && found->holds_text)) throw Declined{};
  runtime::Shape shape = padded_shape(array, *found, geometry);
  if (shape.empty() && found->is_ragged) throw Declined{};
  if (shape.empty()) shape = found->shape;
  if (found->is_ragged || shape != found->shape) padded_.insert(array);
  const pc::Holds rows = find(array)->rows;
  if (padded_.contains(array) && shape.size() > 1 &&
      (found->innermost.value_or(rows) != rows || list.holds < pc::Holds::Lists)) {
    throw Declined{};
  }
  for (const pc::List* part : found->lists) claim(*part, is_written);
  lists_[array] = found->innermost.value_or(rows);
  return gather(list, *found, shape, is_written);
}

Dense Operands::lend_typed(const TypedView& view, bool is_written) {
  runtime::Array& whole = *view.whole;
  const std::uintptr_t begin = reinterpret_cast<std::uintptr_t>(whole.host_address()) + view.offset;
  claims_.push_back(
      {begin, begin + runtime::product_of(view.shape) * info(whole.storage()).bytes, is_written});
  if (view.shape == whole.shape()) return {.values = view.whole, .is_typed = true};
  const runtime::HostLoan row{whole.on_host(is_written ? Access::Write : Access::Read).data() + view.offset,
                              is_written};
  return {.values = std::make_shared<runtime::Array>(whole.storage(), view.shape, row), .is_typed = true};
}

void Operands::claim(const pc::List& list, bool is_written) {
  const auto address = reinterpret_cast<std::uintptr_t>(&list);
  claims_.push_back({address, address + 1, is_written});
}

void Operands::refuse_overlaps() {
  if (std::ranges::none_of(claims_, &Claim::is_written)) return;
  std::ranges::sort(claims_, {}, &Claim::begin);
  std::uintptr_t end_of_any = 0;
  std::uintptr_t end_of_written = 0;
  for (const Claim& one : claims_) {
    if (one.begin < (one.is_written ? end_of_any : end_of_written)) throw Declined{};
    end_of_any = std::max(end_of_any, one.end);
    if (one.is_written) end_of_written = std::max(end_of_written, one.end);
  }
}

void Operands::check_results(const Frame& frame) const {
  for (const auto& [array, holds] : lists_) {
    if (plan_.footprint.written.contains(array) && !fits(std::get<Dense>(frame.at(array)), holds))
      throw Declined{};
  }
  for (const Sink& sink : plan_.sinks) {
    const pc::Holds holds = list_of(sink.list)->holds;
    const auto& buffer = std::get<Dense>(frame.at(sink.buffer));
    if ((sink.row_length && holds < pc::Holds::Lists) ||
        !fits(buffer, sink.row_length ? find(sink.list)->rows : holds))
      throw Declined{};
  }
}

bool Operands::hand_back(const Frame& frame) {
  for (const VariableId array : plan_.footprint.written) {
    const auto* lent = frame.contains(array) ? std::get_if<Dense>(&frame.at(array)) : nullptr;
    if (lists_.contains(array) && !scatter(*lent, *list_of(array), find(array)->rows)) return false;
    if (lent && lent->is_typed && lent->values != view_of(array).value().whole) lent->values->bring_home();
  }
  return std::ranges::all_of(plan_.sinks, [&](const Sink& sink) {
    pc::List& list = *list_of(sink.list);
    const std::int64_t place = sink.place ? as_whole(evaluate(*sink.place, *this)).value() : list.length;
    return put(std::get<Dense>(frame.at(sink.buffer)), list, place, find(sink.list)->rows);
  });
}

}  // namespace percuda::loops
