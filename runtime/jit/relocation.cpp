#include "runtime/jit/relocation.hpp"

#include <elf.h>

#include <cstring>
#include <stdexcept>
#include <string>

namespace percuda::jit {
namespace {

template <class Object>
std::uint64_t address_of(const Object* object) {
  return reinterpret_cast<std::uintptr_t>(object);
}

[[noreturn]] void refuse(const Relocation& relocation, const char* problem) {
  throw std::runtime_error("a relocation of type " + std::to_string(relocation.type) + " is " + problem);
}

template <class Word>
void put(const Relocation& relocation, Word word) {
  std::memcpy(relocation.place, &word, sizeof word);
}

// `to` - `from`, which must fit a signed field of that many bits.
std::int64_t distance(const Relocation& relocation, std::uint64_t from, std::uint64_t to, int bits) {
  const auto difference = static_cast<std::int64_t>(to - from);
  const std::int64_t limit = std::int64_t{1} << (bits - 1);
  if (difference < -limit || difference >= limit) refuse(relocation, "out of range");
  return difference;
}

[[maybe_unused]] void put_offset_to(const Relocation& relocation, std::uint64_t target) {
  put(relocation, static_cast<std::int32_t>(distance(relocation, address_of(relocation.place), target, 32)));
}

std::uint64_t symbol_of(const Relocation& relocation) {
  return relocation.symbol->address + relocation.addend;
}

[[maybe_unused]] std::uint64_t table_entry_of(const Relocation& relocation) {
  return address_of(&relocation.symbol->address) + relocation.addend;
}

[[maybe_unused]] std::uint64_t callee_of(const Relocation& relocation) {
  return relocation.is_external ? address_of(relocation.symbol) + relocation.addend : symbol_of(relocation);
}

#ifdef __aarch64__

// Fills a field of the instruction, which the assembler has left zero.
void put_field(const Relocation& relocation, int lowest_bit, int bits, std::uint64_t value) {
  std::uint32_t instruction = 0;
  std::memcpy(&instruction, relocation.place, sizeof instruction);
  put(relocation, instruction | static_cast<std::uint32_t>((value & ((1U << bits) - 1)) << lowest_bit));
}

// An address is made in two steps: `adrp` finds its page of 4 KiB, and an add, load or store has the rest.
void put_page_of(const Relocation& relocation, std::uint64_t target) {
  const std::int64_t pages = distance(relocation, address_of(relocation.place) >> 12, target >> 12, 21);
  put_field(relocation, 29, 2, pages);
  put_field(relocation, 5, 19, pages >> 2);
}

void put_place_in_page(const Relocation& relocation, std::uint64_t target, unsigned access_bytes) {
  put_field(relocation, 10, 12, target % 4096 / access_bytes);
}

void put_branch_to(const Relocation& relocation, std::uint64_t target) {
  put_field(relocation, 0, 26, distance(relocation, address_of(relocation.place), target, 28) >> 2);
}

#endif

}  // namespace

#if defined(__x86_64__)

Stub stub_to(std::uint64_t address) { return {0xcccc'0000'0002'25ff, address}; }  // jmp *2(%rip)

void apply(const Relocation& relocation) {
  switch (relocation.type) {
    case R_X86_64_64: return put(relocation, symbol_of(relocation));
    case R_X86_64_PC32: return put_offset_to(relocation, symbol_of(relocation));
    case R_X86_64_PLT32: return put_offset_to(relocation, callee_of(relocation));
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: return put_offset_to(relocation, table_entry_of(relocation));
    default: refuse(relocation, "not supported");
  }
}

#elif defined(__aarch64__)

Stub stub_to(std::uint64_t address) { return {0xd61f'0200'5800'0050, address}; }  // ldr x16, .+8; br x16

void apply(const Relocation& relocation) {
  const std::uint64_t symbol = symbol_of(relocation);
  switch (relocation.type) {
    case R_AARCH64_ABS64: return put(relocation, symbol);
    case R_AARCH64_PREL32: return put_offset_to(relocation, symbol);
    case R_AARCH64_CALL26:
    case R_AARCH64_JUMP26: return put_branch_to(relocation, callee_of(relocation));
    case R_AARCH64_ADR_PREL_PG_HI21: return put_page_of(relocation, symbol);
    case R_AARCH64_ADD_ABS_LO12_NC:
    case R_AARCH64_LDST8_ABS_LO12_NC: return put_place_in_page(relocation, symbol, 1);
    case R_AARCH64_LDST16_ABS_LO12_NC: return put_place_in_page(relocation, symbol, 2);
    case R_AARCH64_LDST32_ABS_LO12_NC: return put_place_in_page(relocation, symbol, 4);
    case R_AARCH64_LDST64_ABS_LO12_NC: return put_place_in_page(relocation, symbol, 8);
    case R_AARCH64_LDST128_ABS_LO12_NC: return put_place_in_page(relocation, symbol, 16);
    case R_AARCH64_ADR_GOT_PAGE: return put_page_of(relocation, table_entry_of(relocation));
    case R_AARCH64_LD64_GOT_LO12_NC: return put_place_in_page(relocation, table_entry_of(relocation), 8);
    default: refuse(relocation, "not supported");
  }
}

#else  // The build leaves LLVM out on other processors, so there is nothing to link.

Stub stub_to(std::uint64_t address) { return {0, address}; }
void apply(const Relocation& relocation) { refuse(relocation, "not supported"); }

#endif

}  // namespace percuda::jit
