#pragma once

#include <string>
#include <string_view>

#include "src/emit/cuda_strength.hpp"
#include "src/emit/function_printer.hpp"

namespace percuda::emit {

// Prints a kernel as a CUDA function in which one thread runs each cell, with the last axis along x. If it is
// `stoppable`, its loops look now and then for the host's signal to stop. Other schedules derive from it.
class CudaPrinter : public FunctionPrinter {
 public:
  CudaPrinter(const ir::Kernel& kernel, bool stoppable)
      : FunctionPrinter(kernel, Processor::Gpu), stoppable_(stoppable) {
    reduce_strength(kernel, spelling());
  }

  // The result's text is the function alone, named for the kernel and the suffix.
  Emitted print(std::string_view suffix) &&;

 protected:
  bool is_stoppable() const { return stoppable_; }

  // What stands between `void` and the function's name, with a space after it.
  virtual std::string attributes() { return ""; }
  // What the count of trips starts from.
  virtual std::string_view first_trip() const { return "pc::first_trip"; }
  std::string parallel(const ir::Parallel& nest) override;
  std::string update(const ir::Update& update) override;
  std::string start_of_trip() override;
  LoopFrame frame_of(const ir::For& loop) override;

 private:
  bool stoppable_;
  int long_loops_ = 0;
};

// The function alone, in which one thread runs each cell, for a kernel that is block-level or not.
Emitted print_cells(const ir::Kernel& kernel, bool stoppable, std::string_view suffix);

// Puts the prelude above a function, which is then ready to compile.
Emitted with_cuda_prelude(Emitted function, const ir::Kernel& kernel);

}  // namespace percuda::emit
