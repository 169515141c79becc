PROGRAMS += scratch/scratch
