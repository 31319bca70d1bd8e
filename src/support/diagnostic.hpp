#pragma once

#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "src/support/source.hpp"

namespace percuda {

enum class Code {
  Syntax,
  UnknownName,
  NotSupported,
  Type,      // A number where an array belongs, or the reverse: a wrong rank.
  Option,    // A wrong kernel option.
  Argument,  // A missing, surplus or unknown argument.
  Data,      // A file or a value that cannot be read or written.
  Race,
  Alias,
  Arithmetic,  // What kills perl: a division by zero, the root of a negative number.
  Overflow,
  DoesNotFit,
  OutOfRange,
  Uninitialized,
  Died,
  Memory,
  Interrupted,
  Unavailable,  // The engine cannot run here.
  Fork,
  Device,
  BailOut,  // An offload cannot go on, and serial code takes over. No user sees it.
  Internal,
};

// What a kernel was specialised on, and a guard has found to be false. See specialise/widening.hpp.
enum class Guess {
  None,
  IntegerFits,      // In the 64 bits that the operation at this place has.
  DoubleIsExact,    // It stands for no integer that it cannot hold.
  NeedsNoCoercion,  // The value is neither undef nor a string that is no number.
  CopyWillDo,       // No code can tell a copy of a scalar, or its index, from the scalar itself.
  NeedsNoSpelling,  // What is read as a string is one already, or a whole number.
  // These two are a parallel loop's. See parallel/offload.hpp.
  FitsPrivateArray,
  RecursionIsShallow,
};

// A position with its own copy of the line, so that it outlives the source.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;  // In bytes, from 1.
  int width = 1;
  std::string line_text;
};

std::optional<Location> locate(Span span);

struct Note {
  std::optional<Location> location;
  std::string message;
};

struct Diagnostic {
  Code code = Code::Internal;
  std::optional<Location> location;
  std::string message;
  std::string help;
  std::vector<Note> notes;
  Guess guess = Guess::None;
};

// "FILE:LINE:COLUMN: error: ...", then the line, a caret, the notes and the help. Ends in a newline.
std::string render(const Diagnostic& diagnostic);

// Carries a diagnostic up to the command line or the C API.
class Error : public std::exception {
 public:
  explicit Error(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  const Diagnostic& diagnostic() const { return diagnostic_; }
  const char* what() const noexcept override { return diagnostic_.message.c_str(); }

 private:
  Diagnostic diagnostic_;
};

[[noreturn]] void fail(Code code, Span span, std::string message, std::string help = {});
[[noreturn]] void fail(Code code, std::string message, std::string help = {});
// Refuses Perl outside the subset, naming the construct and a way round it.
[[noreturn]] void not_supported(Span span, const std::string& construct, std::string way_round);

}  // namespace percuda
