voxflow_layer(runtime jobs)
