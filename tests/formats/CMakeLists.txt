# The program against the libraries that the formats' users have.
voxflow_program_pytests(formats)
