voxflow_layer(study pipeline)
