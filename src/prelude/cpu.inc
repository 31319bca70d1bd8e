#pragma once

// What emitted CPU code needs beyond the number rules. Only Clang compiles it, for its vector types.
//
// A gang is `gang` cells that run in step, each in a lane. A mask has -1 in the lanes that are on. Some lane
// is always on, and one that is off holds any value, raises no error and touches no memory.

namespace pc {

template <class... Values>
[[gnu::cold, gnu::noinline]] void fail(Task* task, u64 cell, u32 site, Values... values) {
  if (cell >= task->fault.cell) return;
  const FaultValue packed[] = {fault_value(values)..., {}};
  task->fault.cell = cell;
  task->fault.site = site;
  for (u32 index = 0; index != sizeof...(values); ++index) task->fault.values[index] = packed[index];
}

template <class... Values>
PC_FUNCTION void print(Task* task, u64 cell, u32 message, Values... values) {
  if constexpr (sizeof...(values) == 0) {
    task->print(*task, cell, message, nullptr, 0);
  } else {
    const decltype((Values{}, ...)) all[] = {values...};
    task->print(*task, cell, message, all, sizeof...(values));
  }
}

// Asks the runtime now and then, and again at once after it has said yes.
PC_FUNCTION bool should_stop(Task* task, u64 cell, u32& trips, u32 weight = 1) {
  if (__builtin_expect((trips += weight) % 4096 >= weight, true) || !task->should_stop(*task, cell))
    return false;
  trips = 4095;
  return true;
}

// Stores `wanted` if the element still holds `seen`, and else updates `seen`.
template <class Element>
PC_FUNCTION bool replace(Element& element, Element& seen, Element wanted) {
  if constexpr (sizeof(Element) == 16) {
    constexpr u64 locked = 1ULL << 62;  // The high word of a number is its small tag.
    auto* const words = reinterpret_cast<u64*>(&element);
    constexpr int high_word = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    u64 high = locked;
    while (high == locked) high = __atomic_exchange_n(words + high_word, locked, __ATOMIC_ACQUIRE);
    const Element found = (static_cast<i128>(static_cast<i64>(high)) << 64) + words[1 - high_word];
    const Element kept = found == seen ? wanted : found;
    words[1 - high_word] = static_cast<u64>(kept);
    __atomic_store_n(words + high_word, static_cast<u64>(kept >> 64), __ATOMIC_RELEASE);
    const bool replaced = found == seen;
    seen = found;
    return replaced;
  } else {
    using Word = decltype(bits_of(seen));
    Word expected = bit_cast<Word>(seen);
    const bool replaced =
        __atomic_compare_exchange_n(reinterpret_cast<Word*>(&element), &expected, bit_cast<Word>(wanted),
                                    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    seen = bit_cast<Element>(expected);
    return replaced;
  }
}

// Reads an element that other threads update, in one piece.
template <class Element>
PC_FUNCTION Element peek(Element& element) {
  Element seen{};
  replace(element, seen, seen);
  return seen;
}

template <class Value>
using Lanes = Value __attribute__((ext_vector_type(gang)));
using Mask = Lanes<i32>;

// The same in memory, where single lanes are quick to reach.
template <class Value>
struct Spread {
  Value lane[gang];
};

#define PC_SPREAD(Value, ...) __builtin_bit_cast(::pc::Spread<Value>, __VA_ARGS__)
#define PC_MASK(...) __builtin_convertvector(__VA_ARGS__, ::pc::Mask)
#define PC_WITHIN(lanes, first, end) PC_MASK(((lanes) >= (first)) & ((lanes) < (end)))
#define PC_BITS(mask) \
  ::pc::u32(__builtin_bit_cast(::pc::u16, __builtin_convertvector(mask, ::pc::Lanes<bool>)))
#define PC_ANY(mask) (PC_BITS(mask) != 0)
#define PC_ALL(mask) __builtin_expect(PC_BITS(mask) == 0xFFFF, true)
#define PC_FIRST(mask) __builtin_ctz(PC_BITS(mask))
#define PC_EACH_LANE(lane, bits) \
  for (::pc::u32 rest_ = (bits), lane; rest_ && (lane = __builtin_ctz(rest_), true); rest_ &= rest_ - 1)

static_assert(gang == 16, "a mask's bits are a u16");
constexpr Mask lane_numbers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// A whole gang needs no loop, and each of its lanes is then a constant.
template <class Visit>
PC_FUNCTION void each_lane(const Mask& on, Visit visit) {
  if (PC_ALL(on)) {
#pragma clang loop unroll(full)
    for (int lane = 0; lane < gang; ++lane) visit(lane);
  } else {
    PC_EACH_LANE(lane, PC_BITS(on)) visit(lane);
  }
}

template <class Value>
PC_FUNCTION Lanes<Value> select(const Mask& mask, const Lanes<Value>& if_on, const Lanes<Value>& if_off) {
  using Wide = decltype(if_on == if_off);
  return __builtin_convertvector(mask, Wide) ? if_on : if_off;
}

template <class Value>
PC_FUNCTION Lanes<Value> mul(const Lanes<Value>& left, const Lanes<Value>& right) {
  return left * right;
}

template <class Value>
PC_FUNCTION Lanes<Value> div(const Lanes<Value>& left, const Lanes<Value>& right) {
  return left / right;
}

// As `convert`, from a fraction to an integer.
template <class To, class From>
PC_FUNCTION Lanes<To> truncated(const Lanes<From>& value) {
  constexpr auto limit = static_cast<From>(1ULL << (sizeof(To) == 4 ? 31 : 63));
  return __builtin_convertvector(value >= -limit && value < limit ? value : From{}, Lanes<To>);
}

// Clang before 18 has no square root of a vector, but it has the hardware's.
template <class Value>
PC_FUNCTION Lanes<Value> square_root(const Lanes<Value>& value) {
#if __has_builtin(__builtin_elementwise_sqrt)
  return __builtin_elementwise_sqrt(value);
#elif defined(__AVX__)
  using Part = Value __attribute__((vector_size(32)));
  struct Parts {
    Part part[sizeof value / sizeof(Part)];
  } parts = __builtin_bit_cast(Parts, value);
  for (Part& part : parts.part) {
    if constexpr (sizeof(Value) == 8) part = __builtin_ia32_sqrtpd256(part);
    if constexpr (sizeof(Value) == 4) part = __builtin_ia32_sqrtps256(part);
  }
  return __builtin_bit_cast(Lanes<Value>, parts);
#else
  Lanes<Value> root;
#pragma clang loop unroll(full)
  for (int lane = 0; lane < gang; ++lane) root[lane] = static_cast<Value>(__builtin_sqrt(value[lane]));
  return root;
#endif
}

template <class Element>
constexpr bool is_vector_element = !__is_same(Element, Half) && !__is_same(Element, const Half);

// Out of line, so that the usual path stays short.
template <class Value, class Element, class Index>
[[gnu::noinline]] void scatter_some(const Spread<Value>& values, Element* data, const Spread<Index>& at,
                                    u32 bits) {
  PC_EACH_LANE(lane, bits) data[at.lane[lane]] = static_cast<Element>(values.lane[lane]);
}

// Whether the hardware can load and store some of several neighbouring elements.
template <class Element>
constexpr bool has_masked_access =
#ifdef __AVX__
    sizeof(Element) == 4 || sizeof(Element) == 8;
#else
    false;
#endif

// Where the first lane's element is, or would be.
template <class Element, class Index>
PC_FUNCTION Element* start_of_gang(Element* data, const Lanes<Index>& at, const Mask& on) {
  return reinterpret_cast<Element*>(reinterpret_cast<u64>(data + at[PC_FIRST(on)]) -
                                    PC_FIRST(on) * sizeof(Element));
}

// Copies the lanes that are on from one gang of elements to another. A load leaves zeros in the others.
template <bool IsLoad, class Element>
[[gnu::noinline]] void copy_masked(Element* to, const Element* from, u32 bits) {
#ifdef __AVX__
  using Words = i32 __attribute__((vector_size(32)));
  using Part = float __attribute__((vector_size(32)));
  constexpr int lanes = sizeof(Part) / sizeof(Element);
  constexpr Words bit_of_word =
      lanes == 8 ? Words{1, 2, 4, 8, 16, 32, 64, 128} : Words{1, 1, 2, 2, 4, 4, 8, 8};
#pragma clang loop unroll(full)
  for (int part = 0; part < gang / lanes; ++part) {
    const Words mask = (bit_of_word & i32(bits >> part * lanes)) != 0;
    Part moved;
    if constexpr (IsLoad) {
      moved = __builtin_ia32_maskloadps256(reinterpret_cast<const Part*>(from) + part, mask);
      __builtin_memcpy(to + part * lanes, &moved, sizeof moved);
    } else {
      __builtin_memcpy(&moved, from + part * lanes, sizeof moved);
      __builtin_ia32_maskstoreps256(reinterpret_cast<Part*>(to) + part, mask, moved);
    }
  }
#endif
}

// How the lanes of an access lie in memory. A stream is consecutive, and the next gang goes on where it ends.
// So is one place of the cells' own arrays, where even the lanes that are off have an element.
enum Pattern { scattered, consecutive, stream, own };

// Whether the hardware can gather and scatter such elements, for any lanes.
template <class Element>
constexpr bool has_gathers =
#ifdef __AVX512F__
    sizeof(Element) == 4 || sizeof(Element) == 8;

template <class Value>
using Eight = Value __attribute__((ext_vector_type(8)));

template <class Element, class Index>
PC_FUNCTION Lanes<Element> gather(const Element* data, const Lanes<Index>& at, u32 bits) {
  const auto half = [&](const Eight<Index>& places, u32 on) __attribute__((always_inline)) {
    const auto wide = __builtin_convertvector(places, Eight<i64>);
    if constexpr (sizeof(Element) == 4) {
      return (Eight<Element>)__builtin_ia32_gatherdiv16sf(Eight<float>{}, data, wide, on, 4);
    } else {
      return (Eight<Element>)__builtin_ia32_gatherdiv8df(Eight<double>{}, data, wide, on, 8);
    }
  };
  Lanes<Element> all;
  all.lo = half(at.lo, bits);
  all.hi = half(at.hi, bits >> 8);
  return all;
}

template <class Element, class Index>
PC_FUNCTION void scatter(Element* data, const Lanes<Index>& at, u32 bits, const Lanes<Element>& all) {
  const auto half = [&](const Eight<Index>& places, u32 on, const Eight<Element>& elements)
      __attribute__((always_inline)) {
    const auto wide = __builtin_convertvector(places, Eight<i64>);
    if constexpr (sizeof(Element) == 4) {
      __builtin_ia32_scatterdiv16sf(data, on, wide, (Eight<float>)elements, 4);
    } else {
      __builtin_ia32_scatterdiv8df(data, on, wide, (Eight<double>)elements, 8);
    }
  };
  half(at.lo, bits, all.lo);
  half(at.hi, bits >> 8, all.hi);
}
#else
    false;

template <class Element, class Index>
Lanes<Element> gather(const Element* data, const Lanes<Index>& at, u32 bits);
template <class Element, class Index>
void scatter(Element* data, const Lanes<Index>& at, u32 bits, const Lanes<Element>& all);
#endif

constexpr i64 stream_distance = 2048;

// A locality of 3 asks for the first cache, and 2 for the second.
template <bool Writes, int Locality, class Element>
PC_FUNCTION void prefetch_line(const Element* at, i64 bytes_ahead) {
  __builtin_prefetch(reinterpret_cast<const char*>(reinterpret_cast<u64>(at) + bytes_ahead), Writes,
                     Locality);
}

template <bool Writes, int Locality, class Element>
PC_FUNCTION void prefetch_gang(const Element* at, i64 bytes_ahead) {
  prefetch_line<Writes, Locality>(at, bytes_ahead);
  if constexpr (sizeof(Element) * gang > 64) prefetch_line<Writes, Locality>(at, bytes_ahead + 64);
}

template <Pattern Kind, bool Writes, class Element>
PC_FUNCTION void prefetch(const Element* at) {
  if constexpr (Kind == stream) prefetch_gang<Writes, 3>(at, stream_distance);
}

// How many lanes to leave off, so that a row's gangs start at lines of the cache. A short row gains nothing.
template <class Element>
PC_FUNCTION int lanes_before_line(const Element* first, i64 length) {
  return length < 4 * gang ? 0 : reinterpret_cast<u64>(first) % 64 / sizeof(Element) % gang;
}

template <class Value, Pattern Kind, class Index, class Element>
PC_FUNCTION Lanes<Value> load(const Element* data, const Lanes<Index>& at, const Mask& on) {
  if constexpr (Kind != scattered && is_vector_element<Element>) {
    if (Kind == own || PC_ALL(on)) {
      prefetch<Kind, false>(data + at[0]);
      Lanes<Element> elements;
      __builtin_memcpy(&elements, data + at[0], sizeof elements);
      return __builtin_convertvector(elements, Lanes<Value>);
    }
  }
  if constexpr (Kind != scattered && has_masked_access<Element>) {
    Spread<Element> elements;
    copy_masked<true>(elements.lane, start_of_gang<const Element, Index>(data, at, on), PC_BITS(on));
    return __builtin_convertvector(__builtin_bit_cast(Lanes<Element>, elements), Lanes<Value>);
  } else if constexpr (has_gathers<Element>) {
    return __builtin_convertvector(gather<Element, Index>(data, at, PC_BITS(on)), Lanes<Value>);
  } else {
    // A lane that is off loads what the first one does.
    const Lanes<Index> safe = select<Index>(on, at, Lanes<Index>(at[PC_FIRST(on)]));
    Lanes<Value> values;
#pragma clang loop unroll(full)
    for (int lane = 0; lane < gang; ++lane) values[lane] = static_cast<Value>(data[safe[lane]]);
    return values;
  }
}

// Every `Step`th element, from whole vectors. The last of those overlaps the one before, to end where it may.
template <int Step, class Element>
PC_FUNCTION Lanes<Element> load_every(const Element* first) {
  constexpr int overlap = Step - 1;
  using Parts = Element __attribute__((ext_vector_type(4 * gang)));
  Parts all{};
#pragma clang loop unroll(full)
  for (int part = 0; part < Step; ++part) {
    __builtin_memcpy(reinterpret_cast<Element*>(&all) + part * gang,
                     first + part * gang - (part == Step - 1 ? overlap : 0), sizeof(Lanes<Element>));
  }
#define PC_PLACE(lane) ((lane)*Step + ((lane)*Step >= (Step - 1) * gang ? overlap : 0))
#define PC_PLACES(lane) PC_PLACE(lane), PC_PLACE((lane) + 1), PC_PLACE((lane) + 2), PC_PLACE((lane) + 3)
  return __builtin_shufflevector(all, all, PC_PLACES(0), PC_PLACES(4), PC_PLACES(8), PC_PLACES(12));
}

// One field of records with `step` fields each, such as a colour of pixels, which may well be neighbours.
template <class Value, class Index, class Element>
PC_FUNCTION Lanes<Value> load_field(const Element* data, const Lanes<Index>& at, const Mask& on, Index step) {
  if constexpr (is_vector_element<Element>) {
    if (PC_ALL(on & PC_MASK(at - at[0] == __builtin_convertvector(lane_numbers, Lanes<Index>) * step))) {
      const Element* const first = data + at[0];
      prefetch<stream, false>(first);
      if (step == 3) return __builtin_convertvector(load_every<3>(first), Lanes<Value>);
      if (step == 4) return __builtin_convertvector(load_every<4>(first), Lanes<Value>);
      if (step == 2) return __builtin_convertvector(load_every<2>(first), Lanes<Value>);
    }
  }
  return load<Value, scattered, Index>(data, at, on);
}

template <class Value, Pattern Kind, class Index, class Element>
PC_FUNCTION void store(Element* data, const Lanes<Index>& at, const Mask& on, const Lanes<Value>& values) {
  if constexpr (Kind != scattered && is_vector_element<Element>) {
    if (Kind == own || PC_ALL(on)) {
      prefetch<Kind, true>(data + at[0]);
      auto elements = __builtin_convertvector(values, Lanes<Element>);
      if constexpr (Kind == own)
        elements = select<Element>(on, elements, load<Element, own, Index>(data, at, on));
      __builtin_memcpy(data + at[0], &elements, sizeof elements);
      return;
    }
  }
  if constexpr (Kind != scattered && has_masked_access<Element>) {
    const auto elements = PC_SPREAD(Element, __builtin_convertvector(values, Lanes<Element>));
    return copy_masked<false>(start_of_gang<Element, Index>(data, at, on), elements.lane, PC_BITS(on));
  }
  if constexpr (has_gathers<Element>) {
    scatter<Element, Index>(data, at, PC_BITS(on), __builtin_convertvector(values, Lanes<Element>));
  } else {
    scatter_some(PC_SPREAD(Value, values), data, PC_SPREAD(Index, at), PC_BITS(on));
  }
}

#define PC_REVERSED(lanes) \
  __builtin_shufflevector(lanes, lanes, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)

// With AVX-512 a mask costs nothing, so a run needs no test of whether all lanes are on.
#ifdef __AVX512F__
template <class Element>
constexpr bool has_free_masks = has_masked_access<Element>;

template <class Element>
PC_FUNCTION Lanes<Element> load_masked(const Element* first, u32 bits) {
  if constexpr (sizeof(Element) == 4) {
    return (Lanes<Element>)__builtin_ia32_loadups512_mask((const float*)first, Lanes<float>{}, bits);
  } else {
    Lanes<double> all{};
    all.lo = __builtin_ia32_loadupd512_mask((const double*)first, all.lo, bits);
    all.hi = __builtin_ia32_loadupd512_mask((const double*)first + 8, all.hi, bits >> 8);
    return (Lanes<Element>)all;
  }
}

template <class Element>
PC_FUNCTION void store_masked(Element* first, u32 bits, const Lanes<Element>& elements) {
  if constexpr (sizeof(Element) == 4) {
    __builtin_ia32_storeups512_mask((float*)first, (Lanes<float>)elements, bits);
  } else {
    const auto all = (Lanes<double>)elements;
    __builtin_ia32_storeupd512_mask((double*)first, all.lo, bits);
    __builtin_ia32_storeupd512_mask((double*)first + 8, all.hi, bits >> 8);
  }
}
#else
template <class Element>
constexpr bool has_free_masks = false;
template <class Element>
Lanes<Element> load_masked(const Element* first, u32 bits);
template <class Element>
void store_masked(Element* first, u32 bits, const Lanes<Element>& elements);
#endif

// The elements of a run are neighbours, and go up or down memory from the first lane's.
template <class Value, int Step, class Element>
PC_FUNCTION Lanes<Value> load_run(const Element* first, const Mask& on) {
  if constexpr (Step < 0) {
    const Lanes<Value> values = load_run<Value, 1>(first - (gang - 1), PC_REVERSED(on));
    return PC_REVERSED(values);
  } else if constexpr (has_free_masks<Element>) {
    return __builtin_convertvector(load_masked<Element>(first, PC_BITS(on)), Lanes<Value>);
  } else {
    return load<Value, consecutive, i32>(first, lane_numbers, on);
  }
}

template <class Value, int Step, class Element>
PC_FUNCTION void store_run(Element* first, const Mask& on, const Lanes<Value>& values) {
  if constexpr (Step < 0) {
    store_run<Value, 1>(first - (gang - 1), PC_REVERSED(on), PC_REVERSED(values));
  } else if constexpr (has_free_masks<Element>) {
    store_masked<Element>(first, PC_BITS(on), __builtin_convertvector(values, Lanes<Element>));
  } else {
    store<Value, consecutive, i32>(first, lane_numbers, on, values);
  }
}

template <class Value, class Fold>
PC_FUNCTION Lanes<Value> fold_pairs(const Lanes<Value>& low, const Lanes<Value>& high, Fold fold) {
  return fold(__builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30),
              __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31));
}

// See emit/cpu_folds.hpp.
template <class Value, class Fold>
PC_FUNCTION u64 fold_strands(u64* strands, u64 count, Value identity, Fold fold) {
  const auto get = [&](u64 at) __attribute__((always_inline)) {
    Lanes<Value> values;
    __builtin_memcpy(&values, strands + at, sizeof values);
    return values;
  };
  const auto put = [&](u64 at, const Lanes<Value>& values) __attribute__((always_inline)) {
    __builtin_memcpy(strands + at, &values, sizeof values);
  };
  for (u64 left = count; left > gang; left /= 2) {
    for (u64 at = 0; at < left / 2; at += gang)
      put(at, fold_pairs<Value>(get(2 * at), get(2 * at + gang), fold));
  }
  Lanes<Value> last = get(0);
  for (int left = gang; left > 1; left /= 2) last = fold_pairs<Value>(last, last, fold);
  for (u64 at = 0; at < count; at += gang) put(at, Lanes<Value>(identity));
  return bit_cast<u64, Value>(last[0]);
}

}  // namespace pc
