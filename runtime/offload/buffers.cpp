#include "runtime/offload/buffers.hpp"

#include <algorithm>
#include <array>
#include <map>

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

// An empty list that may grow is taken to get an item for each cell. A vector that is only read is lent as it
// is.
void weigh_list(const PackedList& packed, const runtime::Shape& shape, bool is_written, cost::Job& job) {
  if (!packed.has_items) return;
  const bool has_rows = packed.levels.size() > 1;
  const double items = packed.levels.back().is_padded && shape.front() == 0
                           ? job.work.cells
                           : static_cast<double>(runtime::product_of(shape));
  job.add_list(items, has_rows ? static_cast<double>(shape.front()) : 0,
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
    if (row.references > 1 || is_written_.contains(&row)) note(row, is_written);
  }
  bool has_conflict() const { return has_conflict_; }

 private:
  void note(const pc::List& list, bool is_written) {
    const auto [entry, is_new] = is_written_.try_emplace(&list, is_written);
    has_conflict_ |= !is_new && (is_written || entry->second);
  }

  std::map<const pc::List*, bool> is_written_;
  bool has_conflict_ = false;
};

}  // namespace

Buffers::Buffers(const parallel::Offload& plan, const runtime::Call& host,
                 std::span<const pc::Boxed> operands)
    : plan_(plan), host_(host), operands_(operands), buffers_(plan.arrays.size()) {}

pc::List* Buffers::list_at(const parallel::ListPath& path) const {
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

bool Buffers::find() {
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    Buffer& buffer = buffers_[number];
    const ir::Array& array = plan_.arrays[number];
    buffer.shape = array.shape;
    buffer.shape.resize(array.rank);
    if (!array.comes_with_call()) continue;
    const bool is_found = match(
        plan_.sources[number], [](const parallel::Temporary&) { return true; },
        [&](const parallel::TypedArray& typed) {
          return (buffer.array = host_.arrays[ir::index_of(typed.host)]) != nullptr;
        },
        [&](const parallel::TypedOperand& typed) {
          return (buffer.array = array_holding(operands_[typed.operand], array)) != nullptr;
        },
        [&](const auto& source) { return (buffer.list = list_at(source.list)) != nullptr; });
    if (!is_found) return false;
    if (buffer.array) buffer.shape = buffer.array->shape();
    if (const auto* packed = source_of<PackedList>(number))
      buffer.shape = apparent_shape(*buffer.list, *packed);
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
  const std::optional<runtime::Shape> shape =
      offload::shape_of(*buffer.list, *source_of<PackedList>(array), visit);
  if (shape) buffer.shape = *shape;
  return shape.has_value();
}

bool Buffers::survey() {
  if (plan_.kind != parallel::Offload::Kind::Sort && !are_typed_arrays_apart()) return false;
  const auto is_written = [&](std::size_t number) {
    return plan_.arrays[number].written || source_of<ListOutput>(number);
  };
  Reached reached;
  for (const parallel::ListPath& path : plan_.scratch_lists) {
    if (!list_at(path)) return false;
    reached.add_root(*list_at(path), true);
  }
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    if (buffers_[number].list) reached.add_root(*buffers_[number].list, is_written(number));
  }
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    const auto visit = [&](const pc::List& row) {
      if (plan_.writes_lists) reached.add_row(row, is_written(number));
    };
    if (buffers_[number].list && !survey(number, visit)) return false;
  }
  return !reached.has_conflict();
}

ir::CallShape Buffers::call_shape(std::vector<Scalar> inputs) const {
  ir::CallShape call{std::move(inputs)};
  call.shapes.reserve(buffers_.size());
  for (const Buffer& buffer : buffers_) call.shapes.emplace_back(buffer.shape);
  return call;
}

void Buffers::weigh(cost::Job& job) const {
  for (std::size_t number = 0; number < buffers_.size(); ++number) {
    const Buffer& buffer = buffers_[number];
    const ir::Array& array = plan_.arrays[number];
    if (buffer.array) runtime::add_array(job, *buffer.array, array.written);
    if (const auto* output = source_of<ListOutput>(number))
      job.add_list(job.work.cells, output->lengths ? job.work.cells : 0, 1, true);
    if (const auto* packed = source_of<PackedList>(number))
      weigh_list(*packed, buffer.shape, array.written, job);
  }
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
  const auto* packed = source_of<PackedList>(ir::index_of(array));
  return buffer.array = packed ? pack(*buffer.list, *packed, buffer.shape, planned.written)
                               : Array::workspace(planned.storage, buffer.shape);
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
  known = offload::has_holes(*(*this)[array], packed.levels.back().holds);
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
  if (output) return append_items(*buffer.array, *buffer.list);
  const PackedList& packed = *source_of<PackedList>(array);
  if (!plan_.arrays[array].written) return true;
  if (packed.updated && buffer.has_holes == true)
    restore_holes(*buffer.array, *(*this)[*packed.updated], packed.levels.back().holds);
  return unpack(*buffer.array, packed, *buffer.list);
}

bool Buffers::commit() {
  for (std::size_t array = 0; array < buffers_.size(); ++array) {
    if (!commit(array)) return false;
  }
  return true;
}

}  // namespace percuda::offload
