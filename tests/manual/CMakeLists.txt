# The manual against the program.
voxflow_program_pytests(manual)
