#include <fmt/core.h>

#include "runtime/cuda/compile.hpp"
#include "runtime/cuda/device.hpp"
#include "runtime/data/image.hpp"
#include "runtime/opencl/opencl.hpp"
#include "src/percudac/commands.hpp"
#include "src/percudac/data.hpp"
#include "src/percudac/engines.hpp"
#include "src/percudac/perl/perl_process.hpp"
#include "src/percudac/report.hpp"
#include "src/support/text.hpp"

namespace percuda::cli {
namespace {

void add_obstacle(std::string name, const Diagnostic& obstacle, std::vector<ReportRow>& rows) {
  rows.push_back({std::move(name), "not available: " + obstacle.message});
  if (!obstacle.help.empty()) rows.push_back({"", "help: " + obstacle.help});
}

void add_gpus(std::vector<ReportRow>& rows) {
  for (int ordinal = 0; ordinal < cuda::device_count(); ++ordinal) {
    const cuda::DeviceProperties gpu = cuda::describe_device(ordinal);
    rows.push_back({"", fmt::format("device {}: {}, sm_{}, {} multiprocessors, {:.1f} GiB", ordinal, gpu.name,
                                    gpu.architecture, gpu.multiprocessors,
                                    static_cast<double>(gpu.memory_bytes) / (1 << 30))});
  }
}

void add_opencl_devices(std::vector<ReportRow>& rows) {
  int ordinal = 0;
  for (const auto& [device, platform, version] : opencl::describe_devices()) {
    rows.push_back({"", fmt::format("device {}: {}, a {} of {}, OpenCL {}", ordinal++, device.name,
                                    device.is_processor ? "processor" : "GPU", platform, version)});
    rows.push_back({"", fmt::format("  {}, {:.1f} GiB{}, blocks of {} threads, subgroups of {}{}",
                                    counted(device.multiprocessors, "compute unit"),
                                    static_cast<double>(device.memory_bytes) / (1 << 30),
                                    device.shares_host_memory ? " of the host's" : "",
                                    device.max_threads_per_block, device.subgroup_width,
                                    device.has_doubles ? "" : "; only integers and single precision")});
  }
}

std::string availability(Engine engine) {
  if (engine == Engine::Perl) return "available: " + find_perl().value_or("perl");
  if (engine != Engine::Gpu) return "available";
  const int version = cuda::driver_version();
  return fmt::format("available: driver for CUDA {}.{}", version / 1000, version % 1000 / 10);
}

// It has a line of its own because `compile` can use it where there is no GPU.
void add_nvrtc(std::vector<ReportRow>& rows) {
  try {
    const cuda::NvrtcDescription nvrtc = cuda::describe_nvrtc();
    rows.push_back(
        {"NVRTC", fmt::format("available: version {}.{}, {}", nvrtc.major, nvrtc.minor, nvrtc.path)});
  } catch (const Error& error) {
    add_obstacle("NVRTC", error.diagnostic(), rows);
  }
}

}  // namespace

void devices_command(Console console) {
  std::vector<ReportRow> rows;
  for (const Engine engine : all_engines) {
    if (const std::optional<Diagnostic> obstacle = obstacle_to(engine)) {
      add_obstacle(std::string(name_of(engine)), *obstacle, rows);
      continue;
    }
    rows.push_back({std::string(name_of(engine)), availability(engine)});
    if (engine == Engine::Gpu) add_gpus(rows);
    if (engine == Engine::OpenCl) add_opencl_devices(rows);
  }
  add_nvrtc(rows);
  if (const std::optional<Diagnostic> obstacle = why_no_pictures()) add_obstacle("pictures", *obstacle, rows);
  console.out.write(aligned(rows));
}

}  // namespace percuda::cli
