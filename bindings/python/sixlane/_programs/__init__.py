"""Users' OpenCL programs, with their kernels and buffers."""
