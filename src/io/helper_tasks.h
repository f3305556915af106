#pragma once

#include "os/helper_process.h"

namespace voxflow {

HelperAnswer dicom_header_task(const nlohmann::json& request);
HelperAnswer dicom_pixels_task(const nlohmann::json& request);
HelperAnswer hdf5_list_task(const nlohmann::json& request);
HelperAnswer hdf5_numbers_task(const nlohmann::json& request);
HelperAnswer itk_header_task(const nlohmann::json& request);
HelperAnswer itk_voxels_task(const nlohmann::json& request);

/// All that the readers ask of a helper process. Each is defined beside the reader that asks.
inline HelperTasks helper_tasks() {
  return {{"dicom header", dicom_header_task}, {"dicom pixels", dicom_pixels_task}, {"hdf5 list", hdf5_list_task},
          {"hdf5 numbers", hdf5_numbers_task}, {"itk header", itk_header_task},     {"itk voxels", itk_voxels_task}};
}

}  // namespace voxflow
