#include "src/parallel/lists/flat_memory.hpp"

#include <algorithm>

#include "src/analysis/uses.hpp"
#include "src/parallel/items.hpp"
#include "src/prelude/text.hpp"

namespace percuda::parallel {
namespace {

using Plane = ListImage::Plane;

// A header for each list takes some of it.
constexpr std::int64_t rooms_in_arena = 4;

template <class Add>
std::array<ArrayId, 3> add_planes(const Add& add) {
  return {add(Plane::Words), add(Plane::Numbers), add(Plane::Tags)};
}

}  // namespace

ExprPtr FlatMemory::item_at(const ExprPtr& slot, Holds holds) const {
  if (holds == Holds::Fractions) return ir::apply(Op::Load, {plane(Plane::Numbers), slot});
  return holds == Holds::Lists ? slot_in(word_at(slot)) : word_at(slot);
}

BoxParts FlatMemory::box_at(const ExprPtr& slot) const {
  return {word_at(slot), ir::convert(Primitive::I64, ir::apply(Op::Load, {plane(Plane::Tags), slot})),
          item_at(slot, Holds::Fractions)};
}

ExprPtr FlatMemory::bits_of(const ExprPtr& list) const {
  return ir::apply(Op::Select, {is_equal(list, word(0)), word(0), plus(list, word(bias_))});
}

ExprPtr FlatMemory::list_in(const BoxParts& box) {
  const ExprPtr is_list =
      is_within(box.tag, {static_cast<pc::i64>(pc::Tag::List), static_cast<pc::i64>(pc::Tag::Hash)});
  return slot_in(
      ir::apply(Op::Select,
                {is_list, slot_in(ir::apply(Op::BitAnd, {box.bits, word(ListImage::most_slots)})), word(0)}));
}

ImageMemory::ImageMemory(Draft& draft)
    : FlatMemory(draft.kernel, add_planes([&](Plane plane) {
                   return draft.add_array("@lists", ListImage::storage_of(plane), 1, ImagePlane{plane});
                 }),
                 ListImage::bias),
      draft_(draft) {}

BoxParts ImageMemory::root(const ListPath& path) {
  std::vector<ListPath>& roots = draft_.image.roots;
  const auto place = std::ranges::find(roots, path) - roots.begin();
  if (place == std::ssize(roots)) roots.push_back(path);
  return box_at(word(ListImage::first_root + place));
}

ExprPtr ImageMemory::key_count(const ExprPtr& hash) const {
  return slot_in(word_at(minus(hash, word(ListImage::count_before_header))));
}

ExprPtr ImageMemory::place_of_key(const ExprPtr& pool, const ExprPtr& hash, const ExprPtr& key) const {
  const ExprPtr table = slot_in(word_at(minus(hash, word(ListImage::table_before_header))));
  return ir::call(Intrinsic::PlaceInTable, {pool, plane(Plane::Words), table, key});
}

Arena::Arena(Draft& draft)
    : Arena(draft, add_planes([&](Plane plane) {
              return draft.add_private_array("@lists", ListImage::storage_of(plane), 1, 1);
            })) {}

Arena::Arena(Draft& draft, std::array<ArrayId, 3> planes)
    : FlatMemory(draft.kernel, planes, 2 * ListImage::bias),
      top_(ir::add_variable(draft.kernel, "top", Primitive::I64)),
      marks_(
          draft.arena.emplace(Draft::ArenaMarks{top_, ir::add_variable(draft.kernel, "base", Primitive::I64),
                                                ir::add_variable(draft.kernel, "floor", Primitive::I64)})),
      capacity_(ir::read(draft.kernel, draft.capacities.at(planes.front()).front())) {
  for (const ArrayId plane : planes) draft.fixed_capacities[plane] = rooms_in_arena * draft.assumed.room;
}

Block Arena::reset(Span span) const {
  return {assign(top_, word(1), span), assign(marks_.base, word(0), span),
          assign(marks_.floor, word(0), span)};
}

bool Arena::is_used_by(const Stmt& stmt) const {
  return find_stmt({stmt}, [&](const Stmt& inner) {
    return inner.as<ir::Assign>() && ir::reads(inner.as<ir::Assign>()->value, top_);
  });
}

Stmt Arena::store(const ExprPtr& slot, const ExprPtr& item, Span span) const {
  return {span, ir::Store{plane(ir::is_fraction(item->type) ? Plane::Numbers : Plane::Words), slot, item}};
}

// The parts may read the item that they replace.
Block Arena::store(const ExprPtr& slot, const BoxParts& item, Span span) const {
  Block code;
  const ExprPtr at = hold(kernel(), slot, code, span);
  const ExprPtr tag = hold(kernel(), ir::convert(Primitive::I32, item.tag), code, span);
  const ExprPtr number = hold(kernel(), item.number, code, span);
  ir::append(
      code,
      {store(at, item.bits, span), store(at, number, span), {span, ir::Store{plane(Plane::Tags), at, tag}}});
  return code;
}

ExprPtr Arena::allocate(const ExprPtr& count, Block& code, Span span) const {
  ExprPtr first = hold(kernel(), slot_in(ir::read(kernel(), top_)), code, span);
  code.push_back(guess_that(both(is_at_most(word(0), count), is_at_most(count, minus(capacity_, first))),
                            Guess::FitsPrivateArray, span));
  code.push_back(assign(top_, plus(first, count), span));
  return first;
}

Stmt Arena::reserve(const ExprPtr& list, const ExprPtr& length, Items items, Span span) const {
  constexpr int least_room = 4;
  Block code;
  const ExprPtr had = hold(kernel(), field(list, length_field), code, span);
  const ExprPtr room =
      hold(kernel(), larger(length, larger(times(had, word(2)), word(least_room))), code, span);
  const ExprPtr from = hold(kernel(), field(list, first_field), code, span);
  const ExprPtr to = allocate(room, code, span);
  code.push_back(count_up(kernel(), word(0), had, span, [&](const ExprPtr& at) {
    return items.holds == Holds::Boxed
               ? store(plus(to, at), box_at(plus(from, at)), span)
               : Block{store(plus(to, at), item_at(plus(from, at), items.holds), span)};
  }));
  ir::append(code, {set_field(list, first_field, to, span), set_field(list, room_field, room, span)});
  // The items of an older list must outlast the running call.
  code.push_back(when(is_less(list, ir::read(kernel(), marks_.base)),
                      {assign(marks_.floor, ir::read(kernel(), top_), span)}, span));
  return when(is_less(field(list, room_field), length), std::move(code), span);
}

Block Arena::resize(const ExprPtr& list, const ExprPtr& length, Items items, Span span) const {
  Block code;
  const ExprPtr wanted = hold(kernel(), larger(length, word(0)), code, span);
  code.push_back(reserve(list, wanted, items, span));
  const ExprPtr first = hold(kernel(), field(list, first_field), code, span);
  const ExprPtr had = hold(kernel(), field(list, length_field), code, span);
  code.push_back(count_up(kernel(), had, wanted, span, [&](const ExprPtr& at) {
    if (items.holds != Holds::Boxed)
      return Block{
          store(plus(first, at), items.holds == Holds::Lists ? word(0) : hole_for(items.holds), span)};
    return store(plus(first, at),
                 BoxParts::of(ir::call(items.is_hash ? Intrinsic::BoxMissing : Intrinsic::BoxUndef)), span);
  }));
  code.push_back(set_field(list, length_field, wanted, span));
  return code;
}

Block Arena::make(VariableId list, const ExprPtr& length, Items items, Span span) const {
  Block code;
  const ExprPtr header = allocate(word(header_slots), code, span);
  const ExprPtr first = allocate(length, code, span);
  ir::append(code,
             {set_field(header, length_field, word(0), span), set_field(header, first_field, first, span),
              set_field(header, room_field, length, span)});
  if (length->range != ir::Range::just(0)) ir::append(code, resize(header, length, items, span));
  code.push_back(assign(list, header, span));
  return code;
}

Block Arena::lengthen(const ExprPtr& list, Items items, Span span) const {
  Block code;
  const ExprPtr length = hold(kernel(), plus(field(list, length_field), word(1)), code, span);
  ir::append(code, {reserve(list, length, items, span), set_field(list, length_field, length, span)});
  return code;
}

Block Arena::drop_end(const ExprPtr& list, bool is_first, Span span) const {
  const auto add = [&](int which, int amount) {
    return set_field(list, which, plus(field(list, which), word(amount)), span);
  };
  Block code{add(length_field, -1)};
  if (is_first) ir::append(code, {add(first_field, 1), add(room_field, -1)});
  return {when(is_less(word(0), field(list, length_field)), std::move(code), span)};
}

}  // namespace percuda::parallel
