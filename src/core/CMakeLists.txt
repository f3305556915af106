voxflow_layer(core)
