// voxflow's library: registers 3D volumes by TV-L1 optical flow, on any OpenCL device. Needs C++17.
//
// Any thread may call any function. The device starts at its first use and stays warm, and calls take turns on it.
#pragma once

#include <voxflow_errors.h>

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace voxflow::v1 {

/// Where voxels lie, as in ITK: LPS millimetres. A 2D image has one slice.
struct Grid {
  std::array<int, 3> size{};  ///< Along x, y and z; x runs fastest in memory.
  std::array<double, 3> spacing{1, 1, 1};
  std::array<double, 3> origin{};                              ///< The centre of the first voxel.
  std::array<double, 9> direction{1, 0, 0, 0, 1, 0, 0, 0, 1};  ///< Row by row; column i is the direction of axis i.
};

/// NaN counts as missing.
struct Volume {
  Grid grid{};
  std::vector<float> voxels{};
  /// What a CT scanner wrote where it measured nothing; missing too. If it is not stated, it is looked for in CT.
  std::optional<float> padding{};
};

/// Displacements u in LPS millimetres on the fixed grid, so that moving(x + u(x)) matches fixed(x).
struct Field {
  Grid grid{};
  std::array<std::vector<float>, 3> components{};
};

struct Context {
  std::string device = "auto";                     ///< As for --device.
  std::function<void(const std::string&)> warn{};  ///< If empty, warnings go to the standard error.
  std::optional<std::size_t> max_memory{};         ///< In bytes, as for --max-memory.
  /// Is told how many voxels `warp` takes for CT padding. If empty, that goes to the standard error.
  std::function<void(const std::string&)> note{};
};

struct RegisterOptions {
  /// The keys and values of a config file, such as {{"preset", "followup"}, {"warps", "10,4"}}.
  std::map<std::string, std::string> settings{};
  /// On any grid; voxels where a mask is zero do not count.
  std::optional<Volume> fixed_mask{};
  std::optional<Volume> moving_mask{};
  bool inverse = false;
};

struct Registration {
  Field field{};
  std::optional<Field> inverse{};  ///< On the moving grid, if asked for.
  std::string report{};            ///< The JSON of `voxflow register --json`. Check its "verdict".
};

struct WarpOptions {
  std::string interpolation = "linear";  ///< Or nearest, cubic, quintic or label.
  std::optional<float> fill{};           ///< Where it has no voxel or a missing one; by default 0, or air in CT.
};

std::string version();

Registration register_pair(const Volume& fixed, const Volume& moving, const RegisterOptions& options = {},
                           const Context& context = {});
/// The volume at x + u(x), for each voxel x of the field's grid.
Volume warp(const Volume& volume, const Field& field, const WarpOptions& options = {}, const Context& context = {});
/// The determinant of I + ∇u, by central differences.
Volume jacobian(const Field& field, const Context& context = {});

// The same formats as the program's. A file appears whole or not at all. Values that floats would spoil,
// such as ids beyond 2^24, are refused.
Volume read_volume(const std::string& path, const Context& context = {});
Field read_field(const std::string& path, const Context& context = {});
void write_volume(const std::string& path, const Volume& volume);
void write_field(const std::string& path, const Field& field);

}  // namespace voxflow::v1
#pragma GCC visibility pop
