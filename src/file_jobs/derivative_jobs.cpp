#include "file_jobs/derivative_jobs.h"

#include <utility>
#include "core/text/spelling.h"
#include "io/image/write.h"
#include "io/transform/chain_file.h"
#include "jobs/derivatives.h"

namespace voxflow {
namespace {

Outputs derivative_outputs(const DerivativeJob& job, const FileList& images) {
  return measure_outputs(images, job.table, {job.field, job.affine, job.labels, job.device.tuning_file});
}

DerivativeInputs read_derivative_inputs(const DerivativeJob& job, const Warn& warn) {
  const Transform field = read_as_one(job.field, warn);
  if (!std::holds_alternative<Field>(field))
    throw DataError(job.field, "has no grid of its own; make a field of it with 'voxflow compose --reference'");
  DerivativeInputs inputs{{std::get<Field>(field), job.field}, job.removes_affine, {}, job.window};
  if (job.removes_affine && !job.affine.empty()) {
    const Transform affine = read_as_one(job.affine, warn);
    if (!std::holds_alternative<Affine>(affine))
      throw DataError(job.affine, "holds a field; " + setting("affine") + " takes a linear transform");
    inputs.affine = {std::get<Affine>(affine), job.affine};
  }
  if (!job.labels.empty()) inputs.labels = read_labels(job.labels, job.labels_reading, warn);
  return inputs;
}

std::string publish_table(Outputs& outputs, const DerivativeJob& job, const MeasureTable& table) {
  std::string text = job.labels.empty() ? "" : format_table(table, table_format_for(job.table, job.format));
  if (!job.table.empty()) write_text(outputs, job.table, std::exchange(text, {}));
  outputs.commit();
  return text;
}

}  // namespace

std::string run_jacobian(const DerivativeJob& job, bool log, const std::filesystem::path& output, const Warn& warn) {
  Outputs outputs = derivative_outputs(job, {output});
  Device device(job.device);
  const auto [jacobian, table] = measure_jacobian(device, read_derivative_inputs(job, warn), log, warn);
  if (!output.empty()) write_image(outputs, output, jacobian);
  return publish_table(outputs, job, table);
}

std::string run_strain(const DerivativeJob& job, StrainTensor tensor, const StrainFiles& files, const Warn& warn) {
  Outputs outputs = derivative_outputs(job, {files.tensor, files.principal, files.magnitude});
  Device device(job.device);
  const auto [strain, table] = measure_strain(device, read_derivative_inputs(job, warn), tensor);
  if (!files.tensor.empty()) write_image(outputs, files.tensor, strain.tensor);
  if (!files.principal.empty()) write_image(outputs, files.principal, strain.principal);
  if (!files.magnitude.empty()) write_image(outputs, files.magnitude, strain.magnitude);
  return publish_table(outputs, job, table);
}

}  // namespace voxflow
