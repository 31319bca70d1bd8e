#pragma once

// Moves elements between an array and a panel, which has a gang's lanes side by side for each trip of a loop.
// Only Clang compiles it.

namespace pc {

// The element of a lane and a trip is `first + lane * across + trip * along`. A panel may cover elements that
// no cell would touch, so these need not exist.
template <class Element>
struct Walk {
  Element* data;
  i64 size;
  i64 first;
  i64 across;
  i64 along;

  PC_FUNCTION u64 offset(int lane, int trip) const {
    return u64(first) + u64(across) * lane + u64(along) * trip;
  }
  PC_FUNCTION bool has(int lane, int trip) const { return offset(lane, trip) < u64(size); }
  PC_FUNCTION bool has_all(int trips) const {
    // The corners speak for the rest only if no step is so long that it could wrap round.
    return has(0, 0) && has(1, 0) && has(0, 1) && has(gang - 1, 0) && has(0, trips - 1) &&
           has(gang - 1, trips - 1);
  }
};

template <class Element>
using Eight = Element __attribute__((ext_vector_type(8)));

template <class Element>
PC_FUNCTION void transpose(Eight<Element> (&rows)[8]) {
  Eight<Element> pairs[8];
  Eight<Element> fours[8];
#pragma clang loop unroll(full)
  for (int at = 0; at < 8; at += 2) {
    pairs[at] = __builtin_shufflevector(rows[at], rows[at + 1], 0, 8, 2, 10, 4, 12, 6, 14);
    pairs[at + 1] = __builtin_shufflevector(rows[at], rows[at + 1], 1, 9, 3, 11, 5, 13, 7, 15);
  }
#pragma clang loop unroll(full)
  for (int half = 0; half < 4; ++half) {
    const int at = half / 2 * 4 + half % 2;
    fours[at] = __builtin_shufflevector(pairs[at], pairs[at + 2], 0, 1, 8, 9, 4, 5, 12, 13);
    fours[at + 2] = __builtin_shufflevector(pairs[at], pairs[at + 2], 2, 3, 10, 11, 6, 7, 14, 15);
  }
#pragma clang loop unroll(full)
  for (int at = 0; at < 4; ++at) {
    rows[at] = __builtin_shufflevector(fours[at], fours[at + 4], 0, 1, 2, 3, 8, 9, 10, 11);
    rows[at + 4] = __builtin_shufflevector(fours[at], fours[at + 4], 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

// Copies a square of eight rows, each of which becomes a column.
template <class Element>
PC_FUNCTION void copy_transposed(Element* to, i64 to_pitch, const Element* from, i64 from_pitch) {
  Eight<Element> rows[8];
#pragma clang loop unroll(full)
  for (int row = 0; row < 8; ++row) __builtin_memcpy(&rows[row], from + row * from_pitch, sizeof rows[0]);
  transpose<Element>(rows);
#pragma clang loop unroll(full)
  for (int row = 0; row < 8; ++row) __builtin_memcpy(to + row * to_pitch, &rows[row], sizeof rows[0]);
}

template <class Element>
PC_FUNCTION void prefetch_rows(const Element* first, i64 pitch, i64 bytes_ahead) {
#pragma clang loop unroll(full)
  for (int row = 0; row < 8; ++row) prefetch_line<false, 2>(first + row * pitch, bytes_ahead);
}

// The panel has room for the trips rounded up to eight. The rows will next be read `bytes_ahead` further on.
template <class Element>
[[gnu::noinline]] void pack(Lanes<Element>* panel, const Walk<const Element>& given, int trips,
                            i64 bytes_ahead) {
  const auto walk = given;  // So that no store can change it.
  auto* const to = reinterpret_cast<Element*>(panel);
  const Element* const from = walk.data + walk.first;
  if (walk.across == 1 && walk.has_all(trips)) {
#pragma clang loop unroll(disable)
    for (int trip = 0; trip < trips; ++trip) {
      prefetch_gang<false, 2>(from + trip * walk.along, sizeof *panel);
      __builtin_memcpy(panel + trip, from + trip * walk.along, sizeof *panel);
    }
  } else if (walk.along == 1 && walk.has_all((trips + 7) / 8 * 8)) {
#pragma clang loop unroll(disable)
    for (int square = 0; square < (trips + 7) / 8 * 2; ++square) {
      const int trip = square / 2 * 8;
      const int lane = square % 2 * 8;
      prefetch_rows(from + lane * walk.across + trip, walk.across, bytes_ahead);
      copy_transposed(to + trip * gang + lane, gang, from + lane * walk.across + trip, walk.across);
    }
  } else {
#pragma clang loop vectorize(disable)
    for (int at = 0; at < trips * gang; ++at) {
      const u64 offset = walk.offset(at % u32(gang), at / u32(gang));
      to[at] = offset < u64(walk.size) ? walk.data[offset] : Element{};
    }
  }
}

// Writes the lanes that have a bit along their rows.
template <class Element>
[[gnu::noinline]] void unpack(const Lanes<Element>* panel, const Walk<Element>& given, int trips, u32 bits,
                              i64 bytes_ahead) {
  const auto walk = given;
  const auto* const from = reinterpret_cast<const Element*>(panel);
  Element* const to = walk.data + walk.first;
  const int in_squares = bits == 0xFFFF && walk.has_all(trips) ? trips / 8 * 8 : 0;
#pragma clang loop unroll(disable)
  for (int square = 0; square < in_squares / 4; ++square) {
    const int trip = square / 2 * 8;
    const int lane = square % 2 * 8;
    prefetch_rows(to + lane * walk.across + trip, walk.across, bytes_ahead);
    copy_transposed(to + lane * walk.across + trip, walk.across, from + trip * gang + lane, gang);
  }
  if (in_squares == trips) return;
  PC_EACH_LANE(lane, bits) {
#pragma clang loop vectorize(disable)
    for (int trip = in_squares; trip < trips; ++trip) {
      if (walk.has(lane, trip)) walk.data[walk.offset(lane, trip)] = from[trip * gang + lane];
    }
  }
}

template <class Element, class Value>
PC_FUNCTION void put(Lanes<Element>& column, const Mask& on, const Lanes<Value>& values) {
  column = select<Element>(on, __builtin_convertvector(values, Lanes<Element>), column);
}

// The trips of a loop that some cells make, and those that all of them do.
struct Trips {
  static constexpr i64 far = ~0ULL >> 1;
  i64 begin = far;
  i64 end = -far;
  i64 steady_begin = -far;
  i64 steady_end = far;

  static PC_FUNCTION i64 least(i64 one, i64 other) { return one < other ? one : other; }
  static PC_FUNCTION i64 greatest(i64 one, i64 other) { return one < other ? other : one; }

  static PC_FUNCTION Trips of(i64 begin, i64 end) { return {begin, end, begin, end}; }
  template <class Counter>
  static PC_FUNCTION Trips of(const Mask& on, const Lanes<Counter>& begins, const Lanes<Counter>& ends) {
    constexpr auto most = static_cast<Counter>(~0ULL >> (65 - 8 * sizeof(Counter)));
    return {__builtin_reduce_min(select<Counter>(on, begins, most)),
            __builtin_reduce_max(select<Counter>(on, ends, -most)),
            __builtin_reduce_max(select<Counter>(on, begins, -most)),
            __builtin_reduce_min(select<Counter>(on, ends, most))};
  }

  PC_FUNCTION bool is_empty() const { return begin >= end; }
  PC_FUNCTION void include(const Trips& other) {
    if (!other.is_empty()) {
      begin = least(begin, other.begin);
      end = greatest(end, other.end);
    }
    steady_begin = greatest(steady_begin, other.steady_begin);
    steady_end = least(steady_end, other.steady_end);
  }
  // Unless the result is empty, its four ends are in order.
  PC_FUNCTION Trips within(i64 first, i64 last) const {
    first = greatest(first, begin);
    last = least(last, end);
    const i64 steady = least(greatest(steady_begin, first), last);
    return {first, last, steady, greatest(least(steady_end, last), steady)};
  }
};

PC_FUNCTION Mask mask_of(u32 bits) { return (Mask(bits) & (Mask(1) << lane_numbers)) != 0; }

template <class Block>
PC_FUNCTION Block& in_scratch(Task* task) {
  static_assert(sizeof(Block) + alignof(Block) <= scratch_bytes, "the schedule's block is too large");
  return *reinterpret_cast<Block*>(__builtin_align_up(task->scratch, alignof(Block)));
}

}  // namespace pc
