// Reads the kernels of a cubin, which is an ELF file. The driver is given no length with one, so this also
// makes sure that all its parts are there.

#include <elf.h>

#include <cstdint>
#include <cstring>

#include "runtime/handwritten/signature.hpp"
#include "src/support/diagnostic.hpp"

namespace percuda::handwritten {
namespace {

constexpr unsigned char kernel_symbol_flag = 0x10;

// The section `.nv.info.KERNEL` is a run of these. In the long format, `value` bytes follow.
struct Attribute {
  static constexpr std::uint8_t long_format = 4;
  static constexpr std::uint8_t parameter = 0x17;
  static constexpr std::uint8_t parameter_of_long_list = 0x45;

  std::uint8_t format;
  std::uint8_t kind;
  std::uint16_t value;
};

struct ParameterRecord {
  std::uint32_t unused;
  std::uint16_t ordinal;
  std::uint16_t offset;
  std::uint32_t size_and_flags;
};

std::string_view part_of(std::string_view bytes, std::uint64_t offset, std::uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    fail(Code::Data, "the cubin is damaged or cut short");
  return bytes.substr(offset, size);
}

template <class Record>
Record record_at(std::string_view bytes, std::uint64_t offset) {
  Record record{};
  std::memcpy(&record, part_of(bytes, offset, sizeof record).data(), sizeof record);
  return record;
}

std::string_view name_at(std::string_view names, std::uint64_t offset) {
  return part_of(names, offset, names.find('\0', offset) - offset);
}

std::vector<Parameter> parameters_in(std::string_view attributes) {
  std::vector<Parameter> parameters;
  for (std::size_t at = 0; at < attributes.size();) {
    const auto attribute = record_at<Attribute>(attributes, at);
    at += sizeof attribute;
    if (attribute.format != Attribute::long_format) continue;
    if (attribute.kind == Attribute::parameter || attribute.kind == Attribute::parameter_of_long_list) {
      const auto record = record_at<ParameterRecord>(attributes, at);
      if (record.ordinal >= parameters.size()) parameters.resize(record.ordinal + 1);
      parameters[record.ordinal].bytes = attribute.kind == Attribute::parameter
                                             ? record.size_and_flags >> 18
                                             : record.size_and_flags & 0xFFFF;
    }
    at += attribute.value;
  }
  return parameters;
}

class Cubin {
 public:
  explicit Cubin(std::string_view bytes) : bytes_(bytes), file_(record_at<Elf64_Ehdr>(bytes, 0)) {
    if (file_.e_ident[EI_CLASS] != ELFCLASS64 || file_.e_machine != EM_CUDA) {
      fail(Code::Data, "this ELF file is not a cubin", "make one with `nvcc -cubin`");
    }
    part_of(bytes, file_.e_phoff, file_.e_phnum * sizeof(Elf64_Phdr));
  }

  std::vector<Kernel> kernels() const {
    std::vector<Kernel> found;
    for (std::size_t index = 0; index < file_.e_shnum; ++index) {
      if (header(index).sh_type != SHT_SYMTAB) continue;
      const std::string_view symbols = contents(index);
      for (std::size_t at = 0; at < symbols.size(); at += sizeof(Elf64_Sym)) {
        const auto symbol = record_at<Elf64_Sym>(symbols, at);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & kernel_symbol_flag)) continue;
        const std::string name(name_at(contents(header(index).sh_link), symbol.st_name));
        found.push_back({name, parameters_in(section_named(".nv.info." + name))});
      }
    }
    return found;
  }

 private:
  Elf64_Shdr header(std::size_t index) const {
    return record_at<Elf64_Shdr>(bytes_, file_.e_shoff + index * sizeof(Elf64_Shdr));
  }

  std::string_view contents(std::size_t index) const {
    return part_of(bytes_, header(index).sh_offset, header(index).sh_size);
  }

  std::string_view section_named(std::string_view name) const {
    for (std::size_t index = 0; index < file_.e_shnum; ++index) {
      if (name_at(contents(file_.e_shstrndx), header(index).sh_name) == name) return contents(index);
    }
    return {};
  }

  std::string_view bytes_;
  Elf64_Ehdr file_;
};

}  // namespace

std::vector<Kernel> kernels_in_cubin(std::string_view cubin) { return Cubin(cubin).kernels(); }

}  // namespace percuda::handwritten
