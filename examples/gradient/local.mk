PROGRAMS += gradient/gradient
gradient/gradient: NEEDED_FLAGS = -O3
