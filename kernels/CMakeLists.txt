add_library(suite_kernels STATIC histogram.cu linear_ode.cu spin.cu textbook.cu transpose.cu)
target_include_directories(suite_kernels PUBLIC "${PROJECT_SOURCE_DIR}")
