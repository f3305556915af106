voxflow_layer(pipeline solver io report)
