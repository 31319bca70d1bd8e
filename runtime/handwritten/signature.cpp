#include "runtime/handwritten/signature.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <string_view>

#include "src/support/text.hpp"

namespace percuda::handwritten {
namespace {

struct NumericType {
  std::string_view name;
  std::string_view vector_stem;  // Of float4 and the like.
  Storage storage;
};

constexpr std::array<NumericType, 15> numeric_types{{
    {"bool", "", Storage::U8},
    {"char", "", Storage::I8},
    {"signed char", "char", Storage::I8},
    {"unsigned char", "uchar", Storage::U8},
    {"short", "short", Storage::I16},
    {"unsigned short", "ushort", Storage::U16},
    {"int", "int", Storage::I32},
    {"unsigned int", "uint", Storage::U32},
    {"long", "long", Storage::I64},
    {"unsigned long", "ulong", Storage::U64},
    {"long long", "longlong", Storage::I64},
    {"unsigned long long", "ulonglong", Storage::U64},
    {"__half", "__half", Storage::F16},
    {"float", "float", Storage::F32},
    {"double", "double", Storage::F64},
}};

// A pointer to vectors points to their components too.
std::optional<Storage> storage_of(const jit::CudaParameter& declared) {
  const std::string_view type = declared.type;
  const bool may_be_vector =
      declared.is_pointer && type.size() > 1 && type.back() >= '1' && type.back() <= '4';
  for (const NumericType& known : numeric_types) {
    if (type == known.name || (may_be_vector && type.substr(0, type.size() - 1) == known.vector_stem)) {
      return known.storage;
    }
  }
  return std::nullopt;
}

void give_type(Parameter& parameter, const jit::CudaParameter& declared) {
  using enum Parameter::Kind;
  const std::optional<Storage> storage = storage_of(declared);
  const std::size_t bytes_of_value = storage ? info(*storage).bytes : parameter.bytes;
  if (declared.type.empty() || parameter.bytes != (declared.is_pointer ? sizeof(void*) : bytes_of_value))
    return;
  parameter.kind = storage ? Number : Record;
  if (declared.is_pointer) parameter.kind = Pointer;
  parameter.storage = storage;
  parameter.is_const = declared.is_const;
  parameter.type =
      fmt::format("{}{}{}", declared.is_const ? "const " : "", declared.type, declared.is_pointer ? "*" : "");
}

bool remove_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

// From the demangler's spelling: "int", "float const*", "float (*) [16]".
jit::CudaParameter parse_type(std::string_view spelling) {
  const std::size_t rows = spelling.find(" (*)");
  jit::CudaParameter type{.is_pointer = rows != std::string_view::npos || remove_suffix(spelling, "*")};
  spelling = spelling.substr(0, rows);
  remove_suffix(spelling, " volatile");
  type.is_const = remove_suffix(spelling, " const");
  type.type = spelling;
  return type;
}

struct Demangled {
  std::string name;
  std::string list;  // Of the parameters, in brackets.
  std::vector<jit::CudaParameter> types;
};

Demangled demangle(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> owned(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr,
      std::free);
  std::string text = owned ? owned.get() : "";
  if (!text.ends_with(')')) return {symbol};
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = text.find(anonymous)) != std::string::npos;)
    text.erase(at, anonymous.size());
  if (text.starts_with("void ")) text.erase(0, text.find(' ') + 1);

  Demangled parts;
  std::size_t end = text.size() - 1;
  for (std::size_t at = end, depth = 1; depth > 0 && at-- > 0;) {
    if (text[at] == ')' || text[at] == '>') ++depth;
    if (text[at] == '(' || text[at] == '<') --depth;
    if (depth > 1 || (depth == 1 && text[at] != ',')) continue;
    const std::string_view type = trimmed(std::string_view(text).substr(at + 1, end - at - 1));
    if (!type.empty()) parts.types.insert(parts.types.begin(), parse_type(type));
    end = at;
  }
  parts.name = text.substr(0, end);
  parts.list = text.substr(end);
  return parts;
}

// Null if there is none, or no telling which.
const jit::CudaKernel* declaration_of(const Kernel& kernel, std::span<const jit::CudaKernel> declarations) {
  const auto fits = [&](const jit::CudaKernel& declared) {
    return declared.name == kernel.name.substr(0, kernel.name.find('<')) &&
           declared.parameters.size() == kernel.parameters.size();
  };
  return std::ranges::count_if(declarations, fits) == 1 ? &*std::ranges::find_if(declarations, fits)
                                                        : nullptr;
}

}  // namespace

void complete(std::vector<Kernel>& kernels, std::span<const jit::CudaKernel> declarations) {
  std::vector<Demangled> symbols;
  symbols.reserve(kernels.size());
  for (const Kernel& kernel : kernels) symbols.push_back(demangle(kernel.symbol));

  for (std::size_t index = 0; index < kernels.size(); ++index) {
    Kernel& kernel = kernels[index];
    const Demangled& symbol = symbols[index];
    kernel.name = symbol.name;
    const jit::CudaKernel* declared = declaration_of(kernel, declarations);
    for (std::size_t at = 0; at < kernel.parameters.size(); ++at) {
      Parameter& parameter = kernel.parameters[at];
      if (symbol.types.size() == kernel.parameters.size()) give_type(parameter, symbol.types[at]);
      // Only the source knows what an enumeration is made of.
      if (declared && !parameter.storage) give_type(parameter, declared->parameters[at]);
      if (declared) parameter.name = declared->parameters[at].name;
      if (parameter.name.empty()) parameter.name = fmt::format("p{}", at + 1);
    }
    if (std::ranges::count(symbols, symbol.name, &Demangled::name) > 1) kernel.name += symbol.list;
  }
  std::ranges::sort(kernels, {}, &Kernel::name);
}

std::string head_of(const Kernel& kernel) {
  std::vector<std::string> parameters;
  parameters.reserve(kernel.parameters.size());
  for (const Parameter& parameter : kernel.parameters) {
    const std::string type =
        parameter.type.empty() ? fmt::format("<{}>", counted(parameter.bytes, "byte")) : parameter.type;
    parameters.push_back(fmt::format("{} {}", type, parameter.name));
  }
  const std::string_view name = kernel.name;
  return fmt::format("{}({})", name.ends_with(')') ? name.substr(0, name.find('(')) : name,
                     joined(parameters, ", "));
}

}  // namespace percuda::handwritten
