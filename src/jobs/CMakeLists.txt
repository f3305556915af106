voxflow_layer(jobs solver report)
