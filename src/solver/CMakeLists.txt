voxflow_layer(solver field)
