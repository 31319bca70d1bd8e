#include "runtime/perl/glue/new_numbers.hpp"

#include "runtime/perl/glue/all_cores.hpp"
#include "runtime/perl/glue/stores.hpp"

namespace percuda::perl {
namespace {

#if NVSIZE <= IVSIZE && !defined(DEBUG_LEAKING_SCALARS)
constexpr std::size_t fewest_in_arena = 4 * scalars_of_chunk;
#else
constexpr std::size_t fewest_in_arena = SIZE_MAX;  // A number is more than its head.
#endif

// A number's body is its head's own last word.
void set_up(SV& sv, std::int64_t number) {
  SvANY(&sv) = reinterpret_cast<char*>(&sv.sv_u) - offsetof(XPVIV, xiv_iv);
  SvREFCNT(&sv) = 1;
  SvFLAGS(&sv) = plain_integer;
  sv.sv_u.svu_iv = number;
}

void set_up(SV& sv, double number) {
  if (is_exact_integer(number)) return set_up(sv, static_cast<std::int64_t>(number));
  SvANY(&sv) = reinterpret_cast<char*>(&sv.sv_u) - offsetof(XPVNV, xnv_u);
  SvREFCNT(&sv) = 1;
  SvFLAGS(&sv) = plain_real;
  std::memcpy(&sv.sv_u, &number, sizeof number);
}

SV* new_number(pTHX_ std::int64_t number) { return new_scalar(aTHX_ IV{number}); }
SV* new_number(pTHX_ double number) {
  return is_exact_integer(number) ? new_scalar(aTHX_ static_cast<IV>(number)) : new_scalar(aTHX_ NV{number});
}

// Unlike `av_extend`, it leaves the pages untouched.
SV** room_for(pTHX_ AV* array, std::size_t length) {
  const auto last = static_cast<SSize_t>(length) - 1;
  if (AvALLOC(array)) return resized(aTHX_ array, last + 1).data();
  Newx(AvALLOC(array), length, SV*);
  runtime::ask_for_huge_pages(std::as_writable_bytes(std::span(AvALLOC(array), length)));
  AvMAX(array) = AvFILLp(array) = last;
  return AvARRAY(array) = AvALLOC(array);
}

}  // namespace

bool NewNumbers::add(pTHX_ AV* array, const runtime::List& list) {
  const auto add_all = [&](const auto* numbers) {
    if (!numbers || numbers->empty() || AvFILLp(array) >= 0) return false;
    SV** const slots = room_for(aTHX_ array, numbers->size());
    for (std::size_t at = 0; at < numbers->size(); at += scalars_of_chunk)
      pieces_.push_back(
          {slots + at, &(*numbers)[at], std::min<std::size_t>(scalars_of_chunk, numbers->size() - at)});
    count_ += numbers->size();
    return true;
  };
  return add_all(std::get_if<runtime::Bulk<std::int64_t>>(&list.items)) ||
         add_all(std::get_if<runtime::Bulk<double>>(&list.items));
}

void NewNumbers::finish(pTHX) {
  for (std::span<Piece> rest = pieces_; !rest.empty();) {
    if (!PL_sv_root && count_ >= fewest_in_arena && count_ < UINT32_MAX) {
      make_arena(aTHX_ rest);
      break;
    }
    Piece& piece = rest.front();
    const auto make_some = [&](const auto*& numbers) {
      do {
        *piece.slots++ = new_number(aTHX_ * numbers++);
        --count_;
      } while (--piece.count > 0 && PL_sv_root);
    };
    std::visit(make_some, piece.numbers);
    if (piece.count == 0) rest = rest.subspan(1);
  }
  pieces_.clear();
  count_ = 0;
}

// The first head of an arena has its size, and links it to the others.
void NewNumbers::make_arena(pTHX_ std::span<Piece> pieces) {
  std::size_t size = 1;
  for (Piece& piece : pieces) piece.first_in_arena = std::exchange(size, size + piece.count);
  SV* arena = nullptr;
  Newx(arena, size, SV);
  runtime::ask_for_huge_pages(std::as_writable_bytes(std::span(arena, size)));
  // A long chunk is about a huge page, so that threads do not wait for each other's faults.
  const std::size_t scalars =
      std::clamp<std::size_t>(size / 32, scalars_of_chunk, runtime::huge_page_bytes / sizeof(SV));
  for_each_index(pieces.size(), static_cast<std::int64_t>(scalars * pieces.size() / size) + 1,
                 [&](std::size_t number) {
                   const Piece piece = pieces[number];
                   const auto make_all = [&](const auto* numbers) {
                     for (std::size_t at = 0; at < piece.count; ++at)
                       set_up(*(piece.slots[at] = &arena[piece.first_in_arena + at]), numbers[at]);
                   };
                   std::visit(make_all, piece.numbers);
                 });
  SvANY(arena) = std::exchange(PL_sv_arenaroot, arena);
  SvREFCNT(arena) = static_cast<U32>(size);
  SvFLAGS(arena) = 0;
  PL_sv_count += static_cast<IV>(size - 1);
}

}  // namespace percuda::perl
