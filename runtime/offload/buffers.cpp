#include "runtime/offload/buffers.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "runtime/heap/items.hpp"
#include "runtime/offload/compiled_offloads.hpp"
#include "runtime/offload/packing.hpp"
#include "runtime/runner/engine_choice.hpp"
#include "src/support/overloaded.hpp"

namespace percuda::offload {
namespace {

using parallel::ListOutput;
using parallel::PackedList;
using runtime::Access;
using runtime::Array;

std::size_t offset_in(Array& array, pc::Boxed row) {
  return row.bits - reinterpret_cast<std::uintptr_t>(array.host_address());
}

// An empty list that may grow is taken to get an item for each cell, unless it has totals. A vector that is
// only read is lent as it is. That many visits share the cost.
void weigh_list(const PackedList& packed, const runtime::Shape& shape, const ir::Array& array, double visits,
                cost::Job& job) {
  constexpr double usual_totals = 1 << 12;
  if (!packed.has_items) return;
  const bool is_written = array.written;
  const double new_items =
      array.sharing == ir::Sharing::Updated ? std::min(job.work.cells, usual_totals) : job.work.cells;
  const bool has_rows = packed.levels.size() > 1;
  const double items = packed.levels.back().is_padded && shape.front() == 0
                           ? new_items
                           : static_cast<double>(runtime::product_of(shape));
  job.add_list(items / visits, has_rows ? static_cast<double>(shape.front()) / visits : 0,
               is_written ? 2
               : has_rows ? 1
                          : 0,
               is_written);
}

// Finds a list that is written and is also reached in another way.
class Reached {
 public:
  void add_root(const pc::List& list, bool is_written) { note(list, is_written); }
  // Most rows have one reference, which is the one that has just been followed. Only a root has uncounted
  // ones.
  void add_row(const pc::List& row, bool is_written) {
    if (runtime::is_shared(row) || is_written_.contains(&row)) note(row, is_written);
  }
  bool has_conflict() const { return has_conflict_; }

 private:
  void note(const pc::List& list, bool is_written) {
    const auto [entry, is_new] = is_written_.try_emplace(&list, is_written);
    has_conflict_ |= !is_new && (is_written || entry->second);
  }

  std::unordered_map<const pc::List*, bool> is_written_;
  bool has_conflict_ = false;
};

}  // namespace

Buffers::Buffers(const parallel::Offload& plan, const runtime::Call& host,
                 std::span<const pc::Boxed> operands, PackedEarlier& earlier, ResidentLists* residents)
    : plan_(plan),
      host_(host),
      operands_(operands),
      buffers_(plan.arrays.size()),
      earlier_(earlier),
      residents_(residents) {
  if (earlier.plan != &plan) earlier = {&plan};
  ++earlier.visits;
}

pc::List* Buffers::list_at(const parallel::ListPath& path) const {
  if (const auto view = plan_.views.find(path.operand); view != plan_.views.end())
    return list_at(view->second.base);
  pc::List* list = pc::unbox_list(operands_[path.operand]);
  for (const std::int64_t field : path.fields) {
    const bool has_field = list && list->holds == pc::Holds::Boxed && field >= 0 && field < list->length;
    list = has_field ? pc::unbox_list(list->at<pc::Boxed>(field)) : nullptr;
  }
  return list;
}

// An operand has only an address, and borrowed arrays that the kernel reads may overlap.
runtime::ArrayPtr Buffers::array_holding(pc::Boxed row, const ir::Array& like) const {
  runtime::ArrayPtr found;
  for (const runtime::ArrayPtr& array : host_.arrays) {
    if (array->storage() != like.storage || std::ssize(array->shape()) != like.rank ||
        offset_in(*array, row) >= array->size_in_bytes())
      continue;
    if (found && found != array) return nullptr;
    found = array;
  }
  return found;
}

std::vector<pc::List*> Buffers::lists_of(std::size_t array) const {
  if (!source_of<parallel::ImagePlane>(array)) return with_rows({buffers_[array].list});
  if (!lists_of_image_) lists_of_image_ = with_rows(roots_);
  return *lists_of_image_;
}

std::vector<pc::List*> Buffers::with_rows(std::vector<pc::List*> lists) const {
  for (const pc::List* const root : std::vector(lists)) {
    if (!root || root->origin == pc::Origin::Constant || !may_be_kept(*root) ||
        host_.heap->constant_rows_in(*root))
      continue;
    lists.push_back(nullptr);
    lists.insert(lists.end(), &root->at<pc::List*>(0), &root->at<pc::List*>(0) + root->length);
  }
  return lists;
}

void Buffers::recall(std::size_t array) {
  const auto kept = earlier_.arrays.find(array);
  if (kept == earlier_.arrays.end() || kept->second.lists != lists_of(array)) return;
  buffers_[array] = {kept->second.array->shape(), kept->second.array, buffers_[array].list,
                     kept->second.has_holes, true};
}

void Buffers::remember() {
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    const Buffer& buffer = buffers_[number];
    const auto kept = earlier_.arrays.find(number);
    if (buffer.is_constant && buffer.array &&
        (kept == earlier_.arrays.end() || kept->second.array != buffer.array))
      earlier_.arrays[number] = {lists_of(number), buffer.array, buffer.has_holes};
  }
}

bool Buffers::find() {
  for (const parallel::ListPath& root : plan_.image.roots) roots_.push_back(list_at(root));
  for (const auto& [operand, view] : plan_.views) {
    if (!list_at(view.base)) return false;
    views_.try_emplace(operand, view, *list_at(view.base), *host_.heap);
  }
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    Buffer& buffer = buffers_[number];
    const ir::Array& array = plan_.arrays[number];
    buffer.shape = array.shape;
    buffer.shape.resize(array.rank);
    if (!array.comes_with_call()) continue;
    const bool is_found = match(
        plan_.sources[number], [](const parallel::Temporary&) { return true; },
        [](const parallel::ImagePlane&) { return true; },
        [&](const parallel::TypedArray& typed) {
          const bool grows = array.role == ir::Array::Role::Text && host_.heap->texts().arena();
          return (buffer.array = grows ? host_.heap->texts().snapshot()
                                       : host_.arrays[ir::index_of(typed.host)]) != nullptr;
        },
        [&](const parallel::TypedOperand& typed) {
          return (buffer.array = array_holding(operands_[typed.operand], array)) != nullptr;
        },
        [&](const auto& source) { return (buffer.list = list_at(source.list)) != nullptr; });
    if (!is_found) return false;
    if (buffer.array) buffer.shape = buffer.array->shape();
    if (const auto* packed = source_of<PackedList>(number))
      buffer.shape = apparent_shape(*buffer.list, *packed);
    recall(number);
  }
  return true;
}

bool Buffers::are_typed_arrays_apart() const {
  for (std::size_t one = 0; one < buffers_.size(); ++one) {
    for (std::size_t other = 0; buffers_[one].array && plan_.arrays[one].written && other < buffers_.size();
         ++other) {
      const runtime::ArrayPtr& array = buffers_[other].array;
      if (other != one && array && (array == buffers_[one].array || array->overlaps(*buffers_[one].array)))
        return false;
    }
  }
  return true;
}

bool Buffers::survey(std::size_t array, FunctionRef<void(const pc::List&)> visit) {
  Buffer& buffer = buffers_[array];
  if (const auto* output = source_of<ListOutput>(array)) {
    const parallel::Holds holds = output->lengths ? parallel::Holds::Lists : output->holds;
    return !buffer.list->is_hash && static_cast<parallel::Holds>(buffer.list->holds) == holds;
  }
  if (buffer.is_constant && buffer.array) return true;
  buffer.is_constant = may_be_kept(*buffer.list) && !plan_.arrays[array].written;
  const runtime::ConstantRows* const rows =
      buffer.is_constant ? host_.heap->constant_rows_in(*buffer.list) : nullptr;
  if (runtime::ArrayPtr lent = rows ? lend_rows(*rows, *source_of<PackedList>(array)) : nullptr) {
    replace(static_cast<ir::ArrayId>(array), std::move(lent));
    return true;
  }
  const std::optional<runtime::Shape> shape =
      offload::shape_of(*buffer.list, *source_of<PackedList>(array), [&](const pc::List& row) {
        buffer.is_constant &= row.origin == pc::Origin::Constant;
        visit(row);
      });
  if (shape) buffer.shape = *shape;
  return shape.has_value();
}

bool Buffers::fill_views() {
  View::Claims claims;
  for (auto& [operand, view] : views_) {
    pc::List* const list = view.fill(claims);
    if (!list) return false;
    for (std::size_t number = 0; number < buffers_.size(); ++number) {
      if (const auto* packed = source_of<PackedList>(number); packed && packed->list.operand == operand)
        buffers_[number].list = list;
    }
  }
  return true;
}

void Buffers::make_image() {
  std::vector<const pc::List*> watched;
  watched.reserve(buffers_.size() + plan_.scratch_lists.size() + views_.size());
  for (const Buffer& buffer : buffers_) watched.push_back(buffer.list);
  for (const parallel::ListPath& path : plan_.scratch_lists) watched.push_back(list_at(path));
  for (const auto& [operand, view] : views_) watched.push_back(&view.base());
  const std::vector<const pc::List*> away = residents_ ? residents_->lists() : std::vector<const pc::List*>{};
  watched.insert(watched.end(), away.begin(), away.end());
  const Image& image = image_.emplace(plan_.image, *host_.heap, roots_, watched);
  for (const pc::List* const list : away) {
    if (image.has(*list)) fetch(*list, false);
  }
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    if (source_of<parallel::ImagePlane>(number) && !buffers_[number].array)
      buffers_[number] = {.shape = {image_->slots()}, .is_constant = image_->is_constant()};
  }
}

// What holds references may lead to records that have views.
bool Buffers::is_apart_from_image(const pc::List& list, bool is_written) const {
  const bool matters = is_written || (!views_.empty() && runtime::may_hold_lists(list));
  return !image_ || !matters || !image_->has(list);
}

namespace {

bool is_at_risk(const parallel::Offload& plan, const pc::List& row) {
  return plan.writes_lists && row.origin != pc::Origin::Constant;
}

template <class Image>
bool is_usable(const Image& image, const parallel::Offload& plan) {
  return image.fits() && (!plan.image.may_read_stored_fields || !image.reaches_any_twice());
}

}  // namespace

bool Buffers::fill_views_and_image() {
  const bool is_sort = plan_.kind == parallel::Offload::Kind::Sort;
  if (!is_sort && !are_typed_arrays_apart()) return false;
  if (!fill_views()) return false;
  const auto is_kept_plane = [&](const auto& entry) {
    return source_of<parallel::ImagePlane>(entry.first) && buffers_[entry.first].array;
  };
  if (!roots_.empty() && !image_ && std::ranges::none_of(earlier_.arrays, is_kept_plane)) make_image();
  return !image_ || is_usable(*image_, plan_);
}

bool Buffers::survey() {
  if (!fill_views_and_image()) return false;
  Reached reached;
  bool is_apart = true;
  const auto add_root = [&](const pc::List& list, bool is_changed) {
    reached.add_root(list, is_changed);
    is_apart &= is_apart_from_image(list, is_changed);
  };
  for (const parallel::ListPath& path : plan_.scratch_lists) {
    if (!list_at(path)) return false;
    add_root(*list_at(path), true);
  }
  for (const auto& [operand, view] : views_) {
    if (view.base().is_hash) add_root(view.base(), true);
  }
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    if (buffers_[number].list) add_root(*buffers_[number].list, is_written(number));
  }
  const auto add_row = [&](const pc::List& row, bool is_changed) {
    if (!is_at_risk(plan_, row)) return;
    reached.add_row(row, is_changed);
    is_apart &= is_apart_from_image(row, is_changed);
  };
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    const auto visit = [&](const pc::List& row) {
      if (row.references > 1) fetch(row, is_written(number));
      add_row(row, is_written(number));
    };
    if (buffers_[number].list && !survey(number, visit)) return false;
  }
  return is_apart && !reached.has_conflict();
}

bool Buffers::start_trial(std::int64_t iterations) {
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    Buffer& buffer = buffers_[number];
    if (buffer.is_constant || is_typed(static_cast<ir::ArrayId>(number)) ||
        source_of<parallel::ImagePlane>(number))
      continue;
    buffer = {.shape = plan_.arrays[number].shape, .list = buffer.list};
    buffer.shape.resize(plan_.arrays[number].rank);
  }
  if (!survey()) return false;
  for (const auto& [operand, view] : views_) {
    const std::optional<parallel::KeyArrays>& keys = plan_.views.at(operand).keys;
    if (!keys) continue;
    replace(keys->table, view.table());
    replace(keys->new_keys, view.new_log());
  }
  allocate(plan_.trial.value(), {2});
  poke(*plan_.trial, std::array{Number::integer(0)}, Number::integer(iterations));
  return true;
}

std::int64_t Buffers::add_logged_keys() {
  std::int64_t count = 0;
  for (auto& [operand, view] : views_) {
    if (const std::optional<parallel::KeyArrays>& keys = plan_.views.at(operand).keys)
      count += view.add_keys_in(*at(keys->new_keys).array);
  }
  return count;
}

ir::CallShape Buffers::call_shape(std::vector<Scalar> inputs) const {
  ir::CallShape call{std::move(inputs)};
  call.shapes.reserve(buffers_.size());
  for (const Buffer& buffer : buffers_) call.shapes.emplace_back(buffer.shape);
  return call;
}

// Each row is taken to be as long as the middle one.
void Buffers::weigh_image(cost::Job& job) const {
  for (const pc::List* const root : roots_) {
    if (!root) continue;
    const pc::List* const row = root->length > 0 && runtime::may_hold_lists(*root)
                                    ? runtime::referent_at(*root, root->length / 2)
                                    : nullptr;
    const double rows = static_cast<double>(root->length) / (may_be_kept(*root) ? earlier_.visits : 1);
    job.add_list(rows * static_cast<double>(row ? 2 + row->length : 1), row ? rows : 0, 1, false);
  }
}

// False if it is to be packed.
bool Buffers::weigh_resident(std::size_t array, cost::Job& job) const {
  if (starts_afresh(array) && may_stay(array, static_cast<std::int64_t>(job.work.cells))) {
    job.bytes += job.work.cells * sizeof(double);
    return true;
  }
  const ResidentLists::Entry* const entry = resident(array);
  if (!entry) return false;
  const auto bytes = static_cast<double>(entry->array->size_in_bytes());
  job.add_array(bytes, false, entry->array->resident_device() != nullptr, false);
  if (!entry->array->is_valid_on_host()) job.bytes_to_fetch += bytes;
  return true;
}

void Buffers::weigh(cost::Job& job, std::int64_t iterations) const {
  bool has_image = false;
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    const Buffer& buffer = buffers_[number];
    const ir::Array& array = plan_.arrays[number];
    if (weigh_resident(number, job)) continue;
    // What the call itself has lent stays on a GPU for as long as the call lasts.
    const bool stays = buffer.is_constant || array.role == ir::Array::Role::Text;
    if (buffer.array && stays && buffer.array->is_borrowed()) {
      job.add_array(static_cast<double>(buffer.array->size_in_bytes()), false,
                    buffer.array->resident_device() != nullptr, false);
    } else if (buffer.array) {
      runtime::add_array(job, *buffer.array, array.written);
    }
    if (const auto* output = source_of<ListOutput>(number))
      job.add_list(job.work.cells,
                   output->lengths ? std::min(job.work.cells, static_cast<double>(iterations)) : 0, 1, true);
    if (const auto* packed = source_of<PackedList>(number); packed && !buffer.array)
      weigh_list(*packed, buffer.shape, array,
                 may_be_kept(*buffer.list) && !array.written ? earlier_.visits : 1, job);
    has_image |= buffer.array && source_of<parallel::ImagePlane>(number);
  }
  if (!has_image) weigh_image(job);
}

bool Buffers::is_typed(ir::ArrayId array) const {
  return source_of<parallel::TypedArray>(ir::index_of(array)) ||
         source_of<parallel::TypedOperand>(ir::index_of(array));
}

bool Buffers::are_all_typed() const {
  for (std::size_t array = 0; array < buffers_.size(); ++array) {
    if (plan_.arrays[array].comes_with_call() && !is_typed(static_cast<ir::ArrayId>(array))) return false;
  }
  return true;
}

void Buffers::make_pages(double stores) const {
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    const runtime::ArrayPtr& array = buffers_[number].array;
    if (array && plan_.arrays[number].written && static_cast<double>(array->size()) <= stores)
      array->make_host_pages();
  }
}

const runtime::ArrayPtr& Buffers::operator[](ir::ArrayId array) {
  Buffer& buffer = at(array);
  const ir::Array& planned = plan_.arrays[ir::index_of(array)];
  if (buffer.array || !planned.comes_with_call()) return buffer.array;
  if (const auto* plane = source_of<parallel::ImagePlane>(ir::index_of(array))) {
    if (!image_) make_image();
    return buffer.array = image_->plane(plane->plane);
  }
  return buffer.array = source_of<PackedList>(ir::index_of(array))
                            ? packed_items(ir::index_of(array))
                            : Array::workspace(planned.storage, buffer.shape);
}

bool Buffers::may_stay(std::size_t array, std::int64_t length) const {
  constexpr std::int64_t least_length = 1 << 12;
  static const std::int64_t least = is_eager() ? 1 : least_length;
  const parallel::ListPath* const path =
      residents_ ? parallel::list_of_vector(plan_.sources[array]) : nullptr;
  return path && length >= least && plan_.kind == parallel::Offload::Kind::Loop && !plan_.as_written &&
         !plan_.views.contains(path->operand) && buffers_[array].list->origin != pc::Origin::Constant;
}

// Null unless the array can be the one that is resident.
ResidentLists::Entry* Buffers::resident(std::size_t array) const {
  const Buffer& buffer = buffers_[array];
  const bool suits = source_of<PackedList>(array) && buffer.shape.front() == buffer.list->length &&
                     may_stay(array, buffer.list->length);
  return suits ? residents_->find(*buffer.list) : nullptr;
}

// Whether the list is to have only what the loop stores in it.
bool Buffers::starts_afresh(std::size_t array) const {
  const auto* const packed = source_of<PackedList>(array);
  return (packed ? packed->is_filled : source_of<ListOutput>(array) != nullptr) &&
         buffers_[array].list->length == 0;
}

void Buffers::fetch(const pc::List& list, bool is_written) const {
  if (residents_) residents_->fetch(list, is_written ? Access::Write : Access::Read);
}

runtime::ArrayPtr Buffers::packed_items(std::size_t array) {
  Buffer& buffer = buffers_[array];
  const PackedList& packed = *source_of<PackedList>(array);
  const ir::Array& planned = plan_.arrays[array];
  if (const ResidentLists::Entry* const entry = resident(array)) {
    buffer.lacks_holes = entry->lacks_holes;
    return planned.written ? entry->array->copy() : entry->array;
  }
  const bool stays = may_stay(array, buffer.shape.front());
  buffer.lacks_holes = stays && starts_afresh(array);
  if (buffer.lacks_holes) return Array::workspace(planned.storage, buffer.shape);
  if (packed.has_items) fetch(*buffer.list, planned.written);
  runtime::ArrayPtr items = pack(*buffer.list, packed, buffer.shape, planned.written);
  buffer.lacks_holes = stays && !offload::has_holes(*items, packed.levels.back().holds);
  return items;
}

void Buffers::replace(ir::ArrayId array, runtime::ArrayPtr contents) {
  at(array).shape = contents->shape();
  at(array).array = std::move(contents);
}

std::int64_t Buffers::locate(ir::ArrayId array, std::size_t operand, std::size_t axis) {
  Array& whole = *at(array).array;
  const std::size_t stride =
      runtime::product_of(std::span(whole.shape()).subspan(axis + 1)) * info(whole.storage()).bytes;
  const std::size_t offset = offset_in(whole, operands_[operand]);
  if (offset >= whole.size_in_bytes()) fail(Code::BailOut, "a row is not in its array");
  return static_cast<std::int64_t>(offset / stride) % whole.shape()[axis];
}

void Buffers::allocate(ir::ArrayId array, runtime::Shape shape) {
  Buffer& buffer = at(array);
  for (std::int64_t& extent : shape) extent = std::max<std::int64_t>(extent, 0);
  if (source_of<PackedList>(ir::index_of(array))) {
    shape.resize(buffer.shape.size());
    std::ranges::transform(shape, buffer.shape, shape.begin(),
                           [](std::int64_t one, std::int64_t other) { return std::max(one, other); });
    if (shape == buffer.shape) return;
  }
  buffer = {.shape = std::move(shape), .list = buffer.list};
}

bool Buffers::has_holes(ir::ArrayId array) {
  const PackedList& packed = *source_of<PackedList>(ir::index_of(array));
  std::optional<bool>& known = at(array).has_holes;
  if (known) return *known;
  Array& items = *(*this)[array];
  known = !at(array).lacks_holes && offload::has_holes(items, packed.levels.back().holds);
  at(array).lacks_holes = !*known;
  if (packed.updated && *known)
    replace(*packed.updated, fill_holes(*(*this)[array], packed.levels.back().holds));
  if (packed.updated && !*known) allocate(*packed.updated, at(array).shape);
  return *known;
}

std::optional<std::size_t> Buffers::offset_of(ir::ArrayId array, std::span<const Number> subscripts) const {
  std::size_t offset = 0;
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    const Int128 index = subscripts[axis].as_integer();
    if (index < 0 || index >= shape_of(array)[axis]) return std::nullopt;
    offset = offset * shape_of(array)[axis] + static_cast<std::size_t>(index);
  }
  return offset;
}

Number Buffers::peek(ir::ArrayId array, std::span<const Number> subscripts) {
  if (source_of<parallel::ImagePlane>(ir::index_of(array))) (*this)[array];
  const std::optional<std::size_t> offset = offset_of(array, subscripts);
  if (!offset) return {};
  const ir::Array& planned = plan_.arrays[ir::index_of(array)];
  if (!planned.values.empty()) return planned.values[*offset];
  alignas(Int128) std::array<std::byte, sizeof(Int128)> bytes{};
  const std::size_t size = info(planned.storage).bytes;
  read_bytes(*(*this)[array], *offset * size, std::span(bytes).first(size));
  return load_element(planned.storage, bytes.data(), 0);
}

void Buffers::poke(ir::ArrayId array, std::span<const Number> subscripts, Number value) {
  Array& whole = *(*this)[array];
  if (!store_element(whole.storage(), whole.on_host(Access::Write).data(),
                     offset_of(array, subscripts).value(), value))
    fail(Code::BailOut, "a value does not fit its slot");
}

bool Buffers::commit(std::size_t array) {
  const Buffer& buffer = buffers_[array];
  const auto* output = source_of<ListOutput>(array);
  // If all the rows are empty, only their lengths have been written.
  if (output && output->lengths && is_made(*output->lengths))
    return put_rows(*(*this)[static_cast<ir::ArrayId>(array)], *(*this)[*output->lengths], *output,
                    *buffer.list);
  if (!buffer.list || !buffer.array) return true;
  const bool stays = may_stay(array, buffer.shape.front());
  if (output && stays && starts_afresh(array))
    return residents_->keep(*buffer.list, {buffer.array, !output->gets_holes, true});
  if (output) return fetch(*buffer.list, true), append_items(*buffer.array, *buffer.list);
  const PackedList& packed = *source_of<PackedList>(array);
  const bool has_its_length = buffer.shape.front() == buffer.list->length;
  if (!plan_.arrays[array].written) {
    const ResidentLists::Entry* const entry = resident(array);
    return !stays || !has_its_length ||
           residents_->keep(*buffer.list, {buffer.array, buffer.lacks_holes, entry && entry->is_stale});
  }
  if (stays && (has_its_length || starts_afresh(array)) && !(packed.updated && buffer.has_holes == true))
    return residents_->keep(*buffer.list, {buffer.array, buffer.lacks_holes && !packed.gets_holes, true});
  fetch(*buffer.list, true);
  if (packed.updated && buffer.has_holes == true)
    restore_holes(*buffer.array, *(*this)[*packed.updated], packed.levels.back().holds);
  return unpack(*buffer.array, packed, *buffer.list);
}

bool Buffers::commit() {
  for (std::size_t array = 0; array < buffers_.size(); ++array) {
    if (!commit(array)) return false;
  }
  return std::ranges::all_of(views_, [](auto& entry) { return entry.second.write_back(); });
}

}  // namespace percuda::offload
