voxflow_layer(guest pipeline)
