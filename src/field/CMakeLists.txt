voxflow_layer(field ops)
