#include <fmt/core.h>

#include "cli/commands/commands.h"
#include "cli/flags/common_flags.h"
#include "cli/flags/device_flags.h"
#include "cli/flags/image_flags.h"
#include "io/image/formats.h"

namespace voxflow {
namespace {

std::optional<StrainTensor> parse_strain_tensor(std::string_view name) {
  if (name == "green-lagrange") return StrainTensor::GreenLagrange;
  if (name == "small") return StrainTensor::Small;
  return std::nullopt;
}

void run_strain_command(const Arguments& arguments) {
  const DerivativeJob job = derivative_job(arguments);
  const StrainFiles files{arguments.text("output"), arguments.text("principal"), arguments.text("magnitude"),
                          arguments.text("cylindrical")};
  if (arguments.has("cylindrical") && !arguments.has("myocardium"))
    throw UsageError("--cylindrical needs --myocardium, which shows the axis");
  if (files.tensor.empty() && files.principal.empty() && files.magnitude.empty() && job.labels.empty())
    throw UsageError("strain needs -o, --principal, --magnitude or --labels");
  const auto tensor = arguments.parsed("tensor", "green-lagrange or small", parse_strain_tensor);
  const auto wall = arguments.parsed("myocardium", "label ids between commas", parse_number_list<std::int64_t>);
  const StrainRequest request{tensor.value_or(StrainTensor::GreenLagrange), wall.value_or(std::vector<std::int64_t>{})};
  fmt::print("{}", run_strain(job, request, files, print_warning, print_note));
}

}  // namespace

Command strain_command() {
  return {
      "strain",
      "map a field's strain tensor, principal strains and their magnitude",
      {"strain FIELD [-o TENSOR] [--principal FILE] [--magnitude FILE] [options]",
       "Measures the strain of the moving volume against the fixed one, on the field's grid. The tensor's axes\n"
       "x, y and z are L, P and S. ITK reads its entries as xx, xy, xz, yy, yz, zz from every format; in a NIfTI\n"
       "file they lie in that standard's order, xx, xy, yy, xz, yz, zz.",
       {derivative_flags({{"output,o", "FILE", "the tensor: " + written_endings() + "; or all maps for ParaView: .vti"},
                          {"principal", "FILE", "the principal strains as three frames, the greatest first"},
                          {"magnitude", "FILE", "the root of the sum of their squares"},
                          {"myocardium", "IDS",
                           "the label of the left ventricle's wall in --labels, or several between commas; adds the "
                           "radial, circumferential and longitudinal strain about its long axis"},
                          {"cylindrical", "FILE", "those three strains as frames"},
                          {"tensor", "KIND", "green-lagrange (the default), or small, which rotations disturb"}}),
        device_flags()},
       "  voxflow strain field.nii -o strain.nrrd --principal principal.nii --smooth 1.5\n"
       "  voxflow strain field.nii -o strain.vti --gauge 0.5\n"
       "  voxflow strain field.nii --labels diastole_labels.nii.gz --myocardium 2\n"
       "  voxflow strain field.nii --tensor small --labels segments.nii.gz --table strain.csv\n"},
      run_strain_command};
}

}  // namespace voxflow
