#include "runtime/jit/llvm/opencl/accesses.hpp"

#include <fmt/core.h>

#include <functional>

namespace percuda::jit::opencl {
namespace {

// What is done to memory decides which kinds of it a tagged pointer may lead to.
enum class Use { Read, Write, Atomic };

struct Place {
  const llvm::Value* pointer;
  llvm::Align alignment;
  bool is_volatile = false;
  std::string offset;  // To follow the pointer, if there is one.

  Place after(std::uint64_t bytes) const {
    return {pointer, llvm::commonAlignment(alignment, bytes), is_volatile,
            fmt::format("{} + {}", offset, bytes)};
  }
};

// `act` makes an expression from a pointer to bytes of one space. A tagged pointer has one for each.
std::string through(Expressions& spelling, const Place& place, Use use,
                    const std::function<std::string(const std::string&, Space)>& act) {
  const std::string pointer = spelling.operand(place.pointer);
  const Space own = spelling.space_of(place.pointer);
  if (own != Space::Any) return act(place.offset.empty() ? pointer : "(" + pointer + place.offset + ")", own);
  const auto in = [&](Space space) {
    return act(fmt::format("(pc_{}_of_any({}){})", name_of(space), pointer, place.offset), space);
  };
  std::string text;
  for (const Space space : {Space::Local, Space::Private, Space::Constant}) {
    if (space != Space::Local && use != Use::Read && (use == Use::Atomic || space == Space::Constant))
      continue;
    text += fmt::format("pc_is_{}({}) ? ({}) : ", name_of(space), pointer, in(space));
  }
  return fmt::format("({}({}))", text, in(Space::Global));
}

// Reads the object, or with a `value` writes it.
std::string access(Expressions& spelling, const Place& place, llvm::Type* type,
                   const std::string& value = "") {
  const std::string object = spelling.types().in_memory(type, place.alignment.value());
  return through(spelling, place, value.empty() ? Use::Read : Use::Write,
                 [&](const std::string& bytes, Space space) {
                   return fmt::format("*({}__{} {}*){}{}{}", place.is_volatile ? "volatile " : "",
                                      name_of(space), object, bytes, value.empty() ? "" : " = ", value);
                 });
}

// Visits the parts of a value that C has no object for, with what selects each. False if it has one.
bool for_each_part(const llvm::DataLayout& layout, llvm::Type* type,
                   const std::function<void(llvm::Type*, std::uint64_t offset, const std::string&)>& visit) {
  if (auto* const record = llvm::dyn_cast<llvm::StructType>(type)) {
    for (unsigned at = 0; at < record->getNumElements(); ++at)
      visit(record->getElementType(at), layout.getStructLayout(record)->getElementOffset(at),
            fmt::format(".m{}", at));
    return true;
  }
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (!type->isArrayTy() && (!vector || llvm::isPowerOf2_32(vector->getNumElements()))) return false;
  llvm::Type* const element = type->getContainedType(0);
  for (std::uint64_t at = 0; at < (vector ? vector->getNumElements() : type->getArrayNumElements()); ++at)
    visit(element, at * layout.getTypeAllocSize(element),
          vector ? Expressions::lane(type, at) : fmt::format(".m{}", at));
  return true;
}

// How many bytes an integer of an odd width has. Zero for any other type.
unsigned odd_bytes_of(const llvm::Type* type) {
  const unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 8;
  return bits >= 8 && llvm::isPowerOf2_32(bits) ? 0 : (bits + 7) / 8;
}

std::string load_into(Expressions& spelling, const std::string& target, const Place& place,
                      llvm::Type* type) {
  std::string text;
  const auto load_part = [&](llvm::Type* part, std::uint64_t offset, const std::string& selector) {
    text += load_into(spelling, target + selector, place.after(offset), part);
  };
  if (for_each_part(spelling.layout(), type, load_part)) return text;
  if (odd_bytes_of(type) == 0) return fmt::format("{} = {};\n", target, access(spelling, place, type));
  for (unsigned at = 0; at < odd_bytes_of(type); ++at) {
    text += fmt::format("{}(ulong)(uchar){} << {}", at == 0 ? "" : " | ",
                        access(spelling, place.after(at), llvm::Type::getInt8Ty(type->getContext())), 8 * at);
  }
  return fmt::format("{} = {};\n", target, spelling.types().truncated(type, text));
}

std::string store_from(Expressions& spelling, const std::string& source, const Place& place,
                       llvm::Type* type) {
  std::string text;
  const auto store_part = [&](llvm::Type* part, std::uint64_t offset, const std::string& selector) {
    text += store_from(spelling, source + selector, place.after(offset), part);
  };
  if (for_each_part(spelling.layout(), type, store_part)) return text;
  if (odd_bytes_of(type) == 0) return access(spelling, place, type, source) + ";\n";
  for (unsigned at = 0; at < odd_bytes_of(type); ++at) {
    text += store_from(spelling, fmt::format("(char)({} >> {})", Types::as_unsigned(type, source), 8 * at),
                       place.after(at), llvm::Type::getInt8Ty(type->getContext()));
  }
  return text;
}

// A call of one of OpenCL's atomic functions, on an element of that type.
std::string atomic(Expressions& spelling, const llvm::Value* pointer, const std::string& element,
                   const std::string& operation, const std::string& operands) {
  return through(spelling, {pointer}, Use::Atomic, [&](const std::string& bytes, Space space) {
    const std::string function = operation == "fadd" ? fmt::format("pc_add_{}_{}", name_of(space), element)
                                 : element.ends_with("long") ? "atom_" + operation
                                                             : "atomic_" + operation;
    return fmt::format("{}((volatile __{} {}*){}, {})", function, name_of(space), element, bytes, operands);
  });
}

}  // namespace

std::string spell_load(Expressions& spelling, const llvm::LoadInst& load) {
  return load_into(spelling, spelling.name(&load),
                   {load.getPointerOperand(), load.getAlign(), load.isVolatile()}, load.getType());
}

std::string spell_store(Expressions& spelling, const llvm::StoreInst& store) {
  const llvm::Value* const value = store.getValueOperand();
  return store_from(spelling, spelling.operand(value, Space::Any),
                    {store.getPointerOperand(), store.getAlign(), store.isVolatile()}, value->getType());
}

std::string spell_atomic(Expressions& spelling, const llvm::AtomicRMWInst& update) {
  llvm::StringRef operation = llvm::AtomicRMWInst::getOperationName(update.getOperation());
  const std::string element = (operation.consume_front("u") ? "u" : "") + spelling.type_of(&update);
  return fmt::format("{} = {};\n", spelling.name(&update),
                     atomic(spelling, update.getPointerOperand(), element, operation.str(),
                            fmt::format("({}){}", element, spelling.operand(update.getValOperand()))));
}

std::string spell_atomic(Expressions& spelling, const llvm::AtomicCmpXchgInst& swap) {
  const std::string expected = spelling.operand(swap.getCompareOperand());
  return fmt::format("{0}.m0 = {1};\n{0}.m1 = {0}.m0 == {2};\n", spelling.name(&swap),
                     atomic(spelling, swap.getPointerOperand(), spelling.type_of(swap.getCompareOperand()),
                            "cmpxchg", expected + ", " + spelling.operand(swap.getNewValOperand())),
                     expected);
}

std::string spell_bulk(Expressions& spelling, const llvm::MemIntrinsic& bulk) {
  if (llvm::isa<llvm::MemMoveInst>(bulk)) cannot_spell(bulk);
  const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&bulk);
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(bulk.getLength());
  llvm::Align unit = std::min(bulk.getDestAlign().valueOrOne(), llvm::Align(copy ? 16 : 8));
  if (copy) unit = std::min(unit, copy->getSourceAlign().valueOrOne());
  unit = llvm::commonAlignment(unit, length ? length->getZExtValue() : 1);

  llvm::Type* const word = llvm::Type::getIntNTy(bulk.getContext(), 8 * unit.value());
  const std::string value =
      copy ? access(spelling, {copy->getRawSource(), unit, false, " + at"}, word)
           : spelling.types().truncated(
                 word, spelling.as_unsigned(bulk.getArgOperand(1)) + " * 0x0101010101010101UL");
  return fmt::format("for (long at = 0; at < {}; at += {}) {};\n", spelling.operand(bulk.getLength()),
                     unit.value(), access(spelling, {bulk.getRawDest(), unit, false, " + at"}, word, value));
}

}  // namespace percuda::jit::opencl
