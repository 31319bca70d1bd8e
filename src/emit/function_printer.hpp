#pragma once

#include <string>
#include <vector>

#include "src/emit/c_printer.hpp"
#include "src/emit/emitted.hpp"

namespace percuda::emit {

// Prints a kernel as a function that takes its arrays and inputs as parameters and reports faults by number.
class FunctionPrinter : public CPrinter {
 protected:
  // A parameter as the function declares it.
  struct Declared {
    std::string type;
    std::string name;
  };

  explicit FunctionPrinter(const ir::Kernel& kernel, Processor processor = Processor::Cpu);

  void add_parameter(Parameter parameter, const std::string& name);
  void add_pointer(Parameter::Meaning meaning, std::string type, const std::string& name);
  // Drops `__restrict__`, under which a compiler may move a load across a barrier.
  void let_other_threads_write();
  // The place of a cell in perl's order, given the text of each of its counters.
  std::string cell_number(const ir::Parallel& nest, const std::vector<std::string>& counters);
  // In a block-level kernel, the number of a block's first thread, given the text of each of the block's
  // indices.
  std::string first_thread_number(const ir::Parallel& nest, const std::vector<std::string>& blocks);
  // A call that reports the fault, given the text of the cell and of each value.
  std::string report(const ir::Check& check, const std::string& cell, const std::vector<std::string>& values);
  std::string failure(const ir::Check& check) override;
  std::string print_statement(const ir::Print& print) override;
  // Declares the update's old value, and computes what its new one needs.
  std::string update_from(const ir::Update& update, const std::string& old_element);
  // `lanes` is how many cells have local arrays at once.
  std::string function(const std::string& head, const std::string& body, int lanes = 1);

  Emitted& result() { return result_; }
  const std::vector<Declared>& declared() const { return declared_; }
  const std::string& fault_name() const { return fault_; }
  const std::string& cell_name() const { return cell_; }
  const std::string& trips_name() const { return trips_; }

 private:
  void add_array(ir::ArrayId array);

  Emitted result_;
  std::vector<Declared> declared_;
  std::string views_;
  std::string fault_;
  std::string cell_;
  std::string trips_;
};

}  // namespace percuda::emit
