#include "runtime/jit/linker.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <stdexcept>
#include <system_error>
#include <vector>

#include "runtime/jit/relocation.hpp"

namespace percuda::jit {
namespace {

std::size_t rounded_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

// A function of libc, or one of the routines that compilers call for wide arithmetic and atomics.
std::uint64_t address_in_system(const char* name) {
  void* address = dlsym(RTLD_DEFAULT, name);
  for (const char* const library : {"libm.so.6", "libgcc_s.so.1", "libatomic.so.1"}) {
    if (address) break;
    if (void* const handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL)) address = dlsym(handle, name);
  }
  if (!address) throw std::runtime_error(std::string("undefined symbol: ") + name);
  return reinterpret_cast<std::uintptr_t>(address);
}

// The image has two parts, each of whole pages: a stub for every symbol, the code and the constants; and then
// the variables. No page is ever both writable and executable.
class Linker {
 public:
  explicit Linker(std::string_view file) : file_(file) {
    const Elf64_Ehdr header = read<Elf64_Ehdr>(0, 1).front();
    sections_ = read<Elf64_Shdr>(header.e_shoff, header.e_shnum);
    offsets_.resize(sections_.size());
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type != SHT_SYMTAB) continue;
      symbols_ = entries_of<Elf64_Sym>(section);
      names_ = file_.substr(sections_.at(section.sh_link).sh_offset);
    }
  }

  LinkedObject link() {
    const std::size_t code_bytes = lay_out(symbols_.size() * sizeof(Stub), SHF_ALLOC);
    LinkedObject linked{.memory = map(lay_out(code_bytes, SHF_ALLOC | SHF_WRITE))};
    image_ = linked.memory.get();
    copy_sections();
    resolve_symbols(linked.functions);
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type == SHT_RELA && (sections_.at(section.sh_info).sh_flags & SHF_ALLOC))
        relocate(section);
    }
    if (mprotect(image_, code_bytes, PROT_READ | PROT_EXEC) != 0) throw_refusal();
    __builtin___clear_cache(reinterpret_cast<char*>(image_), reinterpret_cast<char*>(image_ + code_bytes));
    return linked;
  }

 private:
  [[noreturn]] static void throw_refusal() { throw std::system_error(errno, std::generic_category()); }

  static std::unique_ptr<std::byte, Unmap> map(std::size_t bytes) {
    void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) throw_refusal();
    return {static_cast<std::byte*>(start), {bytes}};
  }

  template <class Entry>
  std::vector<Entry> read(std::size_t offset, std::size_t count) const {
    std::vector<Entry> entries(count);
    file_.copy(reinterpret_cast<char*>(entries.data()), count * sizeof(Entry), offset);
    return entries;
  }

  template <class Entry>
  std::vector<Entry> entries_of(const Elf64_Shdr& section) const {
    return read<Entry>(section.sh_offset, section.sh_size / sizeof(Entry));
  }

  std::span<Stub> stubs() const { return {reinterpret_cast<Stub*>(image_), symbols_.size()}; }

  // Places the sections with these flags from `end` on, and returns where their last page ends.
  std::size_t lay_out(std::size_t end, Elf64_Xword flags) {
    for (std::size_t at = 0; at < sections_.size(); ++at) {
      const Elf64_Shdr& section = sections_[at];
      if ((section.sh_flags & (SHF_ALLOC | SHF_WRITE)) != flags) continue;
      offsets_[at] = rounded_up(end, std::max<std::size_t>(section.sh_addralign, 1));
      end = offsets_[at] + section.sh_size;
    }
    return rounded_up(end, getpagesize());
  }

  void copy_sections() const {
    for (std::size_t at = 0; at < sections_.size(); ++at) {
      const Elf64_Shdr& section = sections_[at];
      if ((section.sh_flags & SHF_ALLOC) && section.sh_type != SHT_NOBITS)
        file_.copy(reinterpret_cast<char*>(image_ + offsets_[at]), section.sh_size, section.sh_offset);
    }
  }

  void resolve_symbols(std::map<std::string, AnyFunction*>& exported) const {
    for (std::size_t at = 1; at < symbols_.size(); ++at) {
      const Elf64_Sym& symbol = symbols_[at];
      const char* const name = &names_.at(symbol.st_name);
      if (symbol.st_shndx == SHN_UNDEF) {
        stubs()[at] = stub_to(address_in_system(name));
      } else if (symbol.st_shndx != SHN_ABS) {
        std::byte* const place = image_ + offsets_.at(symbol.st_shndx) + symbol.st_value;
        stubs()[at] = stub_to(reinterpret_cast<std::uintptr_t>(place));
        if (symbol.st_info == ELF64_ST_INFO(STB_GLOBAL, STT_FUNC))
          exported.emplace(name, reinterpret_cast<AnyFunction*>(place));
      }
    }
  }

  void relocate(const Elf64_Shdr& table) const {
    for (const Elf64_Rela& entry : entries_of<Elf64_Rela>(table)) {
      const std::size_t symbol = ELF64_R_SYM(entry.r_info);
      apply({.type = static_cast<std::uint32_t>(ELF64_R_TYPE(entry.r_info)),
             .place = image_ + offsets_[table.sh_info] + entry.r_offset,
             .symbol = &stubs()[symbol],
             .is_external = symbols_.at(symbol).st_shndx == SHN_UNDEF,
             .addend = entry.r_addend});
    }
  }

  std::string_view file_;
  std::vector<Elf64_Shdr> sections_;
  std::vector<Elf64_Sym> symbols_;
  std::string_view names_;
  std::vector<std::size_t> offsets_;  // By section: its place in the image.
  std::byte* image_ = nullptr;
};

}  // namespace

void Unmap::operator()(std::byte* start) const { munmap(start, bytes); }

LinkedObject link_object(std::string_view object_file) { return Linker(object_file).link(); }

}  // namespace percuda::jit
