voxflow_layer(os)
