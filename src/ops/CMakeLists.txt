voxflow_layer(ops device)
